from django.urls import path

from cases.graph import chain_views

app_name = "chain"
urlpatterns = [path("<int:pk>/chain/", chain_views.incident, name="incident")]
