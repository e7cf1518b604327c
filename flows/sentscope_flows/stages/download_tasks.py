from sentscope.evaluation.prepare import prepare_tasks
from sentscope_flows.job import Job


def run(job: Job) -> None:
    prepare_tasks(job.settings.transfer.all_tasks, job.out, job.settings.transfer.protocol)
