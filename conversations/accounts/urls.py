from django.contrib.auth.views import LogoutView
from django.urls import path

from conversations.accounts import views

urlpatterns = [
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("sign-up/", views.SignUp.as_view(), name="sign-up"),
    path("password/", views.ChangePassword.as_view(), name="change-password"),
    path("email/", views.change_email, name="change-email"),
    path("reset/", views.RequestReset.as_view(), name="request-reset"),
    path("reset/<uidb64>/<token>/", views.ConfirmReset.as_view(), name="confirm-reset"),
]
