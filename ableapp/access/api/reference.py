"""The OpenAPI schema, and the page that browses it."""

from typing import Any

from django.urls import path
from django.views.generic import TemplateView
from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import Direction
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import IsAuthenticated

from ableapp.access.api.guards import BearerToken
from ableapp.access.api.parsing import Input


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": 'Make one under "Your account".'}


class ClosedInput(OpenApiSerializerExtension):
    target_class = Input
    match_subclasses = True

    def map_serializer(self, auto_schema: AutoSchema, direction: Direction) -> dict[str, Any]:
        schema = auto_schema._map_serializer(self.target, direction, bypass_extensions=True)
        return dict(schema, additionalProperties=False) if direction == "request" else schema


class Schema(SpectacularJSONAPIView):
    authentication_classes = [BearerToken, SessionAuthentication]
    permission_classes = [IsAuthenticated]


app_name = "reference"
urlpatterns = [
    path("api/", TemplateView.as_view(template_name="api/reference.html"), name="page"),
    path("api/v1/openapi.json", Schema.as_view(), name="schema"),
]
