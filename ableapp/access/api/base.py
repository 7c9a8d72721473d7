"""What every endpoint shares. One declaration checks the input, shapes the answer and documents both."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.http import Http404, HttpResponseBase
from django.urls import URLPattern, path
from django.utils.text import camel_case_to_spaces
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import negotiation, pagination, parsers, serializers
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ableapp.access.api.errors import ErrorSerializer, TooLarge
from ableapp.access.api.parsing import LARGEST_INTEGER, Input, JSONParser
from ableapp.access.models import User
from ableapp.web.responses import download
from kb import limits
from kb.errors import Refusal

Method = Callable[..., Any]  # its keywords are declared by its serializers, which no type can follow
Serializer = type[serializers.Serializer]
FILE = OpenApiResponse(OpenApiTypes.ANY, "The file.")
IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    location=OpenApiParameter.HEADER,
    description="Any text. The same request, sent again with the same key, starts nothing new.",
)
_PAGES: dict[Serializer, Serializer] = {}


class PageQuery(Input):
    page = serializers.IntegerField(min_value=1, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=10_000, default=100)


class Pages(pagination.PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"


class AnyAccept(negotiation.DefaultContentNegotiation):
    """An address has one format, whatever the client says that it accepts."""

    def select_renderer(
        self, request: Request, renderers: list[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        return renderers[0], renderers[0].media_type


class Endpoint(APIView):
    http_method_names = ["get", "post", "put", "patch", "delete", "head"]
    content_negotiation_class = AnyAccept
    parser_classes: list[type[parsers.BaseParser]] = [JSONParser]
    max_bytes = 2 * 2**20

    @property
    def by(self) -> User:
        return self.request.user

    def initial(self, request: Request, *args: str, **kwargs: str | int) -> None:
        if any(isinstance(one, int) and one > LARGEST_INTEGER for one in kwargs.values()):
            raise Http404
        super().initial(request, *args, **kwargs)
        if "%00" in request.get_full_path():
            raise Refusal("The address has a NUL character.", "Remove it.")
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > self.max_bytes:
            raise TooLarge(f"This address takes requests of up to {self.max_bytes // 2**20:,} MiB.")


class TakesFiles:
    parser_classes: list[type[parsers.BaseParser]] = [parsers.MultiPartParser]
    max_bytes = limits.FILE_BYTES + 2**20


def _valid(serializer: type[Input], data: object) -> dict[str, Any]:
    given = serializer(data=data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


def _paged(item: Serializer) -> Serializer:
    """For the schema: the serializer of a page of these."""
    fields = {
        "count": serializers.IntegerField(),
        "next": serializers.CharField(allow_null=True, help_text="The address of the next page."),
        "previous": serializers.CharField(allow_null=True),
        "results": item(many=True),
    }
    page = type(item.__name__.replace("Serializer", "Page"), (serializers.Serializer,), fields)
    return _PAGES.setdefault(item, page)  # the schema wants one class for one name


def _snake(name: str) -> str:
    return camel_case_to_spaces(name).replace(" ", "_")


def route(address: str, view: type[Endpoint]) -> URLPattern:
    return path(address, view.as_view(), name=_snake(view.__name__))


@dataclass(frozen=True, kw_only=True)
class operation:
    """Declare a method. The first line of its docstring is its summary in the schema.

    It is called with the address's arguments, the `query` and the body that it `takes`, as keywords. What it
    returns goes through the serializer `gives`; or is paged, each item through `lists`; or, if it gives
    FILE, is a file's name and bytes. With none of these the answer is 204.
    """

    takes: type[Input] | None = None
    query: type[Input] = Input
    gives: Serializer | OpenApiResponse | None = None
    lists: Serializer | None = None
    status: int = 200
    headers: tuple[OpenApiParameter, ...] = ()

    def __call__(self, method: Method) -> Method:
        query = type("Query", (PageQuery, self.query), {}) if self.lists else self.query

        @wraps(method)
        def handle(view: Endpoint, request: Request, **arguments: str | int) -> HttpResponseBase:
            arguments.pop("study_id", None)  # the view holds the study itself
            given = _valid(query, request.query_params)
            if self.lists:
                del given["page"], given["page_size"]
            if self.takes:
                given |= _valid(self.takes, request.data)
            return self._answer(method(view, **arguments, **given), request)

        summary, _, description = (method.__doc__ or "").partition("\n")
        documented = extend_schema(
            operation_id=f"{method.__name__}_{_snake(method.__qualname__.partition('.')[0])}",
            tags=[method.__module__.removesuffix(".api").rpartition(".")[2]],
            summary=summary,
            description=" ".join(description.split()) or " ",  # or it would be a base class's docstring
            request=self.takes,
            parameters=[*self.headers] if query is Input else [query, *self.headers],
            responses={**self._success(), "4XX": ErrorSerializer},
        )
        return documented(handle)

    def _answer(self, result: Any, request: Request) -> HttpResponseBase:
        if self.lists:
            pages = Pages()
            page = pages.paginate_queryset(result, request)
            return pages.get_paginated_response(self.lists(page, many=True).data)
        if isinstance(self.gives, OpenApiResponse):
            name, content = result
            return download(content, name)
        if self.gives:
            return Response(self.gives(result).data, self.status)
        return Response(status=204)

    def _success(self) -> dict[int | tuple[int, str], Serializer | OpenApiResponse | None]:
        """What `_answer` gives, for the schema."""
        if self.lists:
            return {self.status: _paged(self.lists)}
        if isinstance(self.gives, OpenApiResponse):
            return {(self.status, "*/*"): self.gives}
        return {self.status: self.gives} if self.gives else {204: None}
