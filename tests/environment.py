"""Loaded before Django's settings, so that tests never touch a real site's data."""

import atexit
import os
import shutil
import tempfile

home = tempfile.mkdtemp(prefix="rfcr-test-")
atexit.register(shutil.rmtree, home, ignore_errors=True)

os.environ |= {
    "DJANGO_SETTINGS_MODULE": "rfcr_site.settings",
    "RFCR_HOME": home,
    "DATABASE_URL": os.environ.get("RFCR_TEST_DATABASE_URL", ""),
    "CELERY_BROKER_URL": "",
    "STORAGE_URL": "",
    "EMAIL_URL": "",
    "RFCR_TEXT_MODEL": "none",
    "RFCR_HTTPS": "false",
    # Tests run two at a time, and small arrays gain nothing from threads.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
