"""An admin manages their own organisation and its users, and nobody else's."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.auth.admin import UserAdmin as PasswordAwareAdmin
from django.contrib.auth.forms import UserCreationForm
from django.db.models import QuerySet
from django.http import HttpRequest

from portal.accounts.models import Organisation, User
from portal.audit.admin import AuditedAdmin, OwnRecordsAdmin
from portal.audit.services import audit

ROLES = ["is_operator", "is_regulator", "is_admin"]


class NewUserForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username", *ROLES]


@admin.register(User)
class UserAdmin(OwnRecordsAdmin, PasswordAwareAdmin[User]):
    add_form = NewUserForm
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2", *ROLES]})]
    fieldsets = [(None, {"fields": ["username", "password", "email", *ROLES, "is_active"]})]
    list_display = ["username", *ROLES, "is_active", "last_login"]
    list_filter = []
    search_fields = ["username", "email"]
    filter_horizontal = []

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        # Admins who could demote themselves could leave the organisation with none.
        return ["is_admin", "is_active"] if obj == request.user else []

    def log_change(self, request: Any, obj: User, message: Any) -> LogEntry:
        # Django's password page saves the user by itself, and tells only this hook.
        if request.resolver_match.url_name == "auth_user_password_change":
            audit(request.user, "user.set_password", obj)
        return super().log_change(request, obj, message)


@admin.register(Organisation)
class OrganisationAdmin(AuditedAdmin):
    list_display = ["name", "supervisor", "time_zone"]
    readonly_fields = ["supervisor"]  # it opens records to others, so only the command line sets it

    def get_queryset(self, request: Any) -> QuerySet[Organisation]:
        return Organisation.objects.filter(pk=request.user.organisation_id)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
