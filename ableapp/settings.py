"""Settings for a laptop by default. docs/how-to/deployment.md lists the variables that change them."""

from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import available_timezones

import environ
from csp.constants import NONE, SELF
from tzlocal import get_localzone_name

from ableapp.access.configuration import identity_provider
from ableapp.home import home, number, secret_key, switch
from kb import limits
from kb.errors import Refusal

env = environ.Env()
ABLE_HOME = home()
SECRET_KEY = env.str("ABLE_SECRET_KEY", "") or secret_key(ABLE_HOME)
DEBUG = False

# The address at which colleagues reach ABLe. Without one, it answers on this computer alone.
ABLE_URL = env.str("ABLE_URL", "").rstrip("/")
if ABLE_URL and not ABLE_URL.startswith(("http://", "https://")):
    raise Refusal("ABLE_URL must start with https:// or http://.")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *filter(None, [urlsplit(ABLE_URL).hostname])]
CSRF_TRUSTED_ORIGINS = [ABLE_URL] if ABLE_URL else []
BEHIND_TLS = ABLE_URL.startswith("https://")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_TLS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = BEHIND_TLS
SECURE_HSTS_SECONDS = 31_536_000 if BEHIND_TLS else 0
SECURE_REDIRECT_EXEMPT = [r"^health/$"]

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "csp",
    "django_htmx",
    "drf_spectacular_sidecar",
    "knox",
    "template_partials",
    "ableapp.web",
    "ableapp.access",
    "ableapp.access.tokens",
    "ableapp.jobs",
    "ableapp.studies",
    "ableapp.posts",
    "ableapp.datasets",
    "ableapp.sources",
    "ableapp.prediction",
    "ableapp.monitoring",
    "ableapp.releases",
    "ableapp.meetings",
    "ableapp.bedside",
    "ableapp.cli",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "ableapp.web.middleware.NoStoreMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "ableapp.posts.unsent.UnsentMiddleware",
    "ableapp.access.middleware.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "ableapp.posts.once.OnceMiddleware",
    "ableapp.web.middleware.RefusalMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
CSRF_FAILURE_VIEW = "ableapp.posts.views.expired"
ROOT_URLCONF = "ableapp.urls"

# The wheel holds templates/ and static/ inside the package; a checkout has them beside it.
PACKAGE = Path(__file__).parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "ableapp.access.context.installation",
                "ableapp.studies.pages.study_context",
            ],
            "builtins": [
                "django.templatetags.static",
                "template_partials.templatetags.partials",
                "ableapp.web.templatetags.figures",
                "ableapp.web.templatetags.layout",
                "ableapp.studies.templatetags.discussion",
                "ableapp.posts.templatetags.stamps",
            ],
        },
    }
]
FORM_RENDERER = "ableapp.web.forms.Renderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

DATABASES = {"default": env.db_url_config(env.str("DATABASE_URL", "") or "sqlite://")}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"] |= {
        "NAME": ABLE_HOME / "able.sqlite3",
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
        },
        "TEST": {"NAME": ABLE_HOME / "test.sqlite3"},
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 300, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = ABLE_HOME / "files"  # never served: every file leaves through a view that audits it
STORAGES = {
    "default": {"BACKEND": "ableapp.studies.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_TEMP_DIR = ABLE_HOME / "incoming"  # emptied at each start, in case a server died mid-upload
FILE_UPLOAD_TEMP_DIR.mkdir(exist_ok=True)
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # a form may have several fields for each of 2,000 columns
CACHE_BYTES = 2**20 * number("ABLE_CACHE_MB", 512)

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or f"sqla+sqlite:///{ABLE_HOME / 'broker.sqlite3'}"
JOB_STALE_SECONDS = number("ABLE_JOB_STALE_SECONDS", 30)
JOB_LIMIT_SECONDS = number("ABLE_JOB_LIMIT_SECONDS", limits.RUN_HOURS * 3600)
JOB_ATTEMPTS = number("ABLE_JOB_ATTEMPTS", 3)

AUTH_USER_MODEL = "access.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
LOGIN_URL = "access:sign_in"
LOGIN_REDIRECT_URL = "studies:list"
IDLE_SECONDS = 60 * number("ABLE_IDLE_MINUTES", 60)
SESSION_COOKIE_AGE = 7 * 24 * 3600
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
MESSAGE_STORAGE = (
    "django.contrib.messages.storage.session.SessionStorage"  # messages may quote patients' data
)
SIGN_ON_REQUIRED = switch("ABLE_REQUIRE_SIGN_ON")
SECOND_FACTOR_REQUIRED = switch("ABLE_REQUIRE_SECOND_FACTOR")
SIGN_ON = identity_provider(is_required=SIGN_ON_REQUIRED)
ACCOUNT_ADAPTER = "ableapp.access.adapters.Accounts"
ACCOUNT_RATE_LIMITS = {"login_failed": "5/15m/key"}
ACCOUNT_USER_MODEL_EMAIL_FIELD = None
SOCIALACCOUNT_ADAPTER = "ableapp.access.adapters.SignOn"
MFA_ADAPTER = "ableapp.access.adapters.SecondFactors"
MFA_TOTP_ISSUER = "ABLe"
MFA_TOTP_TOLERANCE = 1  # the code before and the code after count too, as clocks differ
CACHES = {
    "default": {"BACKEND": "ableapp.access.cache.DatabaseCache"},
    "requests": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
}

KNOX_TOKEN_MODEL = "tokens.Token"
MIGRATION_MODULES = {"knox": None}  # they would make a table for the model that ours replaces
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer"}
API_REQUESTS_A_MINUTE = number("ABLE_API_REQUESTS_A_MINUTE", 12_000)
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["ableapp.access.api.guards.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["ableapp.access.api.guards.TokenThrottle"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "ableapp.access.api.errors.answer",
    "SCHEMA_COERCE_PATH_PK": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "ABLe",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "COMPONENT_SPLIT_PATCH": False,
    "SERVE_INCLUDE_SCHEMA": False,
    "SORT_OPERATIONS": False,
    "POSTPROCESSING_HOOKS": [],
}

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF],
        "img-src": [SELF, "data:", "blob:"],
        "connect-src": [SELF],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "base-uri": [NONE],
    }
}

LANGUAGE_CODE = "en-gb"
USE_I18N = False  # there is one language, and every link and number would ask which
TIME_ZONE = env.str("ABLE_TIME_ZONE", "") or get_localzone_name() or "UTC"
if env.str("ABLE_TIME_ZONE", "") and TIME_ZONE not in available_timezones():
    raise Refusal(
        f'There is no time zone "{TIME_ZONE}".', "Write ABLE_TIME_ZONE as Europe/Berlin is written."
    )
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"()": "ableapp.web.logs.PrivateFormatter", "fmt": "%(asctime)s %(name)s %(message)s"}
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {name: {"level": "ERROR"} for name in ("django", "waitress.queue")},
}
