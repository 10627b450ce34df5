from django.dispatch import Signal

# Sent with `catalog` before its lessons are read. Whoever keeps conversations brings the table up to date.
lessons_wanted = Signal()
