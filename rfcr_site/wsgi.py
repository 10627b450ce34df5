import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rfcr_site.settings")

application = get_wsgi_application()

reverse("home")  # imports every view now, not during the first visitor's request
gc.freeze()  # and spares later collections from walking all that was imported
