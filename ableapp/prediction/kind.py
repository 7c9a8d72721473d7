from ableapp.prediction.parts.blind import PredictionBlind
from ableapp.prediction.parts.drafting import PredictionDrafting
from ableapp.prediction.parts.layout import PredictionLayout
from ableapp.prediction.parts.links import PredictionLinks
from ableapp.prediction.parts.release import PredictionRelease
from ableapp.prediction.parts.report import PredictionReport
from ableapp.prediction.parts.results import PredictionResultsPart
from ableapp.prediction.parts.slides import PredictionSlides
from ableapp.prediction.parts.uploads import PredictionUploads
from ableapp.studies.kinds import Kind

KIND = Kind(
    title="Prediction",
    about="a table of cases with known outcomes, and a yes-or-no decision such as whether to operate.",
    libraries=("learners.prediction.run", "ableapp.files.parquet"),
    layout=PredictionLayout(),
    links=PredictionLinks(),
    drafting=PredictionDrafting(),
    results=PredictionResultsPart(),
    uploads=PredictionUploads(),
    release=PredictionRelease(),
    report=PredictionReport(),
    slides=PredictionSlides(),
    blind=PredictionBlind(),
)
