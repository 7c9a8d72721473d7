from html import unescape

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from ableapp.datasets.actions.accepting import accept_upload
from ableapp.datasets.actions.uploads import start_upload
from ableapp.studies import tables
from tests import factories


def as_file(content, name="export.csv"):
    if not isinstance(content, str | bytes):
        content = content.to_csv(index=False)
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def url(name, study, *more):
    return reverse(f"datasets:{name}", args=[study.pk, *more])


def text(response):
    return " ".join(unescape(response.text).split())


def send(client, study, content, name="export.csv", **more):
    """Upload through the page. Gives the upload and the words of its preview."""
    client.post(url("upload", study), {"files": as_file(content, name)} | more)
    factories.run_jobs()
    upload = study.uploads.last()
    return upload, text(client.get(upload.get_absolute_url()))


def answer(client, upload, **data):
    return text(client.post(url("read_again", upload.study, upload.pk, 0), data, follow=True))


def choosing(form, *labels):
    """What a browser sends for the answers with these labels, and for those that are preselected."""
    data = {field.name: field.value() or "" for field in form}
    for asked in form.asked():
        for option in asked.options:
            if option.answer.label in labels:
                data[asked.field.name] = option.answer.key
    return data


def uploaded(study, content, **choices):
    upload = start_upload(study=study, files=[as_file(content)], by=study.author)
    factories.run_jobs()
    return accept_upload(upload=upload, by=study.author, **choices)


def stored(study):
    """The study's current table, sealed rows included."""
    study.refresh_from_db()
    return tables.load(study.data.tables)["cases"]
