from django.dispatch import Signal

switched = Signal()  # sent with `catalog`, inside the transaction that switches it to a new generation
imported_by_command = Signal()  # sent with `catalog` and `watcher`, for work that must not wait for a worker
