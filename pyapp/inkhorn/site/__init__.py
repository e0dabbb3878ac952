"""Assembling and serving a site. CPython only."""

from inkhorn.site.assemble import build_site, default_site_folder
from inkhorn.site.models import DEFAULT_MODELS
from inkhorn.site.server import SiteServer

__all__ = ["DEFAULT_MODELS", "SiteServer", "build_site", "default_site_folder"]
