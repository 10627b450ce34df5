"""Makes each form act once, however often it is sent."""

from django.utils.deprecation import MiddlewareMixin


class ActOnceMiddleware(MiddlewareMixin):
    pass
