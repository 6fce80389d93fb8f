from django.http import HttpResponse
from django.urls import path

urlpatterns = [path("invite/<secret>/", lambda request, secret: HttpResponse(), name="invitation")]
