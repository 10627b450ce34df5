from django.db import models


class Receipt(models.Model):
    """A form that is being acted on, or was a moment ago. Nothing in it can be read without that form."""

    fingerprint = models.CharField(max_length=64, primary_key=True)
    browser = models.CharField(max_length=64, db_index=True)  # a digest too
    outcome = models.TextField(blank=True)  # encrypted, and empty until the view has answered
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.fingerprint
