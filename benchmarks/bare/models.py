from typing import Any

from django.db import models


class Counter(models.Model):
    total: Any = models.IntegerField(default=0)

    def __str__(self) -> str:
        return str(self.total)


class Entry(models.Model):
    counter: Any = models.ForeignKey(Counter, models.CASCADE)
    text: Any = models.CharField(max_length=20)

    def __str__(self) -> str:
        return str(self.text)
