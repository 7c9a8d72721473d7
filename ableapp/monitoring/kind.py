from ableapp.monitoring.parts.blind import MonitoringBlind
from ableapp.monitoring.parts.drafting import MonitoringDrafting
from ableapp.monitoring.parts.layout import MonitoringLayout
from ableapp.monitoring.parts.links import MonitoringLinks
from ableapp.monitoring.parts.release import MonitoringRelease
from ableapp.monitoring.parts.report import MonitoringReport
from ableapp.monitoring.parts.results import MonitoringResultsPart
from ableapp.monitoring.parts.slides import MonitoringSlides
from ableapp.monitoring.parts.uploads import MonitoringUploads
from ableapp.studies.kinds import Kind

KIND = Kind(
    title="Monitoring",
    about="intensive care records over time, and the decision to raise, keep or lower a drug's dose.",
    libraries=("learners.monitoring.evaluation.run", "ableapp.files.parquet"),
    layout=MonitoringLayout(),
    links=MonitoringLinks(),
    drafting=MonitoringDrafting(),
    results=MonitoringResultsPart(),
    uploads=MonitoringUploads(),
    release=MonitoringRelease(),
    report=MonitoringReport(),
    slides=MonitoringSlides(),
    blind=MonitoringBlind(),
)
