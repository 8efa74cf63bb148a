"""What the studies' worker does. Pages never import this, since it loads numba."""

from cases.studies.models import Study
from ml.port.goods_list import Listed
from ml.port.layouts.layout import Layout
from ml.port.studies.design import Design
from ml.port.studies.running import run_study
from portal.jobs.runner import JobRun
from portal.notices import Notice


def run(run: JobRun, study_id: int) -> None:
    study = Study.objects.get(pk=study_id)
    design = Design.model_validate(study.design)
    listed = Listed(**study.listed_goods) if study.listed_goods else None

    def report(done: int) -> None:
        stage = Notice.of("Simulating incident %(number)s of %(count)s", number=done + 1, count=design.incidents)
        run.report(done / design.incidents, stage)

    goods = {listed.un: listed.goods()} if listed else None
    result = run_study(Layout.model_validate(study.layout), design, goods=goods, on_progress=report)
    study.result = result.model_dump(mode="json")
    with run.finishing():
        study.save(update_fields=["result"])
