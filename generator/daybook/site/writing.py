"""Draws and writes all the pages of one subject."""

from daybook.site.folder import Files, Folder
from daybook.site.kinds import Subject, View, pages_of
from daybook.site.settings import SiteSettings


def draw_pages(settings: SiteSettings, folder: Folder, subject: Subject, name: str, view: View) -> Files:
    pages = pages_of(subject, name, settings.options.formats)
    return [file for path, page in pages for file in folder.write(path, page.draw(settings.tools, view))]
