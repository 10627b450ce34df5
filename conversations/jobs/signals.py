from django.dispatch import Signal

job_done = Signal()  # sent with `job`, by the process that ran it
