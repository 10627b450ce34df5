import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

# A turn is too small to share between cores, and idle BLAS threads would spin against the other processes.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rfcr_site.settings")

application = get_wsgi_application()

reverse("home")  # imports every view now, not during the first visitor's request
gc.freeze()  # and spares later collections from walking all that was imported
