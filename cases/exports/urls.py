from django.urls import path

from cases.exports import views

app_name = "reports"
urlpatterns = [
    path("incidents/<int:pk>/", views.incident_report, name="incident"),
    path("forecasts/<int:pk>/", views.forecast_report, name="forecast"),
]
