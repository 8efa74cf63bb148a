from django.urls import path

from cases.studies import views

app_name = "studies"
urlpatterns = [
    path("", views.study_list, name="list"),
    path("new/<int:terminal_id>/", views.new, name="new"),
    path("<int:pk>/", views.detail, name="detail"),
    path("<int:pk>/again/", views.again, name="again"),
    path("<int:pk>/playbook/", views.save_playbook, name="save_playbook"),
    path("playbooks/<int:pk>/", views.playbook, name="playbook"),
    path("playbooks/<int:pk>/remove/", views.remove_playbook, name="remove_playbook"),
]
