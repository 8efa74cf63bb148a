from django.urls import path

from cases.quality import views

app_name = "quality"
urlpatterns = [path("", views.dashboard, name="dashboard")]
