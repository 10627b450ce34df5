import os

from django.core.wsgi import get_wsgi_application

# A turn is too small to share between cores, and idle BLAS threads would spin against the other processes.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rfcr_site.settings")

application = get_wsgi_application()
