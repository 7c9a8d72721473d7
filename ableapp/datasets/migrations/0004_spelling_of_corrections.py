from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("datasets", "0003_withdrawn_corrections")]

    operations = [migrations.AddField("correction", "spelling", models.JSONField(default=dict))]
