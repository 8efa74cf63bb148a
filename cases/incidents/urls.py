from django.urls import path

from cases.incidents import pages, views
from cases.incidents.importing import views as importing
from cases.incidents.life import Move

app_name = "incidents"
urlpatterns = [
    path("", views.incident_list, name="list"),
    path("levels/", views.levels, name="levels"),
    path("new/", views.write, name="new"),
    path("drafts/<int:pk>/", views.write, name="draft"),
    path("drafts/<int:pk>/discard/", views.discard, name="discard"),
    path("imports/", importing.upload, name="imports"),
    path("imports/<int:pk>/", importing.preview, name="import"),
    path("<int:pk>/", pages.detail, name="detail"),
    path("<int:pk>/sources/", pages.sources, name="sources"),
    path("<int:pk>/activity/", pages.activity, name="activity"),
    path("<int:pk>/amend/", pages.amend, name="amend"),
    *(path(f"<int:pk>/{move}/", pages.move, {"move": move}, name=move.value) for move in Move),
    path("advice/<int:pk>/", pages.earlier_advice, name="advice"),
]
