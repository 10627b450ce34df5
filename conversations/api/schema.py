from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers

_ERRORS = {
    "400": "The request is not valid.",
    "401": "The key is missing or unknown.",
    "404": "There is no such thing in the key's catalogue.",
    "409": "It conflicts with the present state.",
    "413": "The request is too large.",
    "415": "The body is not JSON.",
    "429": "Too many requests; see Retry-After.",
    "503": "The database is unavailable. It is safe to try again.",
}


class FaultSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()
    fields = serializers.DictField(child=serializers.CharField(), help_text="Causes by field.")  # type: ignore[assignment]


class ErrorSerializer(serializers.Serializer[Any]):
    error = FaultSerializer()


class Schema(AutoSchema):
    """Adds the one error serializer to every call."""

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        error = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer, direction).ref}}
        errors = {status: {"description": meaning, "content": error} for status, meaning in _ERRORS.items()}
        return super()._get_response_bodies(direction) | errors


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "conversations.api.access.KeyAuthentication"
    name = "ApiKey"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": "`Api-Key KEY`"}
