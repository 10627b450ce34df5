import logging
from typing import Any, cast

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_required
from django.contrib.messages.views import SuccessMessageMixin
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.generic import CreateView
from django_htmx.http import HttpResponseClientRedirect

from conversations.accounts.forms import EmailForm, SignUpForm, save_account
from conversations.accounts.models import User
from conversations.common import rates
from conversations.common.forms import posted

logger = logging.getLogger(__name__)


class SignUp(CreateView[User, SignUpForm]):
    form_class = SignUpForm
    template_name = "accounts/sign_up.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        rates.spend("sign-up", rates.client_address(request))
        return super().post(request, *args, **kwargs)

    def form_valid(self, form: SignUpForm) -> HttpResponse:
        if not (member := save_account(form)):
            return self.form_invalid(form)
        login(self.request, member)
        return redirect("account")


class SignIn(auth.LoginView):
    template_name = "accounts/sign_in.html"

    def get(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.htmx:
            # A part of a page was sent here. The whole page must come, and be returned to.
            return HttpResponseClientRedirect(auth.redirect_to_login(request.htmx.current_url_abs_path or "/").url)
        return super().get(request, *args, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(sends_mail=settings.RFCR_SENDS_MAIL, **kwargs)

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # By name and address together, so that nobody can lock another person out.
        address = rates.client_address(request)
        rates.spend("sign-in-address", address)
        rates.spend("sign-in", (address, User.normalize_username(request.POST.get("username", "").strip()).lower()))
        return super().post(request, *args, **kwargs)

    def form_invalid(self, form: forms.Form) -> HttpResponse:
        # Without the name, which is now and then a password typed into the wrong box.
        logger.info("A sign-in from %s failed", rates.client_address(self.request))
        return super().form_invalid(form)  # type: ignore[arg-type]


class ChangePassword(SuccessMessageMixin[Any], auth.PasswordChangeView):
    template_name = "accounts/form.html"
    extra_context = {"heading": "Change your password", "action": "Change password"}
    success_url = reverse_lazy("account")
    success_message = "Your password is changed."


@never_cache
@login_required
def change_email(request: HttpRequest) -> HttpResponse:
    member = cast(User, request.user)
    form = EmailForm(posted(request), member)
    if not form.is_valid():
        return render(request, "accounts/form.html", {"form": form, "heading": "Change your email", "action": "Save"})
    member.email = form.cleaned_data["email"]
    member.save(update_fields=["email"])
    messages.success(request, "Your email is changed." if member.email else "Your email is removed.")
    return redirect("account")


class RequestReset(SuccessMessageMixin[Any], auth.PasswordResetView):
    template_name = "accounts/form.html"
    extra_context = {"heading": "Reset your password", "action": "Send me a link"}
    email_template_name = "accounts/reset_email.txt"
    success_url = reverse_lazy("sign-in")
    success_message = (
        "If an account has that address, we’ll try to mail it a link. "
        "If none comes in a few minutes, ask the site’s admin to set a new password for you."
    )

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not settings.RFCR_SENDS_MAIL:
            raise Http404
        return super().dispatch(request, *args, **kwargs)

    def form_valid(self, form: forms.Form) -> HttpResponse:
        rates.spend("password-reset", rates.client_address(self.request))
        return super().form_valid(form)


class ConfirmReset(SuccessMessageMixin[Any], auth.PasswordResetConfirmView):
    template_name = "accounts/form.html"
    extra_context = {"heading": "Choose a new password", "action": "Set password"}
    success_url = reverse_lazy("sign-in")
    success_message = "Your password is set. Sign in with it."
