"""The few files whose names never change, which lead to one version's hashed files."""

import json
import re

from inkhorn.site.files import WEB, Files

HEADERS: dict[str, str] = json.loads((WEB / "headers.json").read_bytes())
CHARSET = '<meta charset="utf-8">'
# Relative addresses in the page, which all lead into web/.
LOCAL_ADDRESS = re.compile(r'\b(src|href)="(?!#|/|\./|\w+:|licenses/|examples/)')


def entry_files(version_path: str) -> Files:
    module = f'export * from "./{version_path}inkhorn.js";\n'
    return {
        "index.html": _index(version_path).encode(),
        "inkhorn.js": module.encode(),
        "app.webmanifest": json.dumps(_web_app(version_path), indent=2).encode(),
    }


def host_files() -> Files:
    """Settings for the hosts that read them. The site works without."""
    rules = "".join(f"  {name}: {value}\n" for name, value in HEADERS.items())
    lasting = "  Cache-Control: public, max-age=31536000, immutable\n"
    return {
        "_headers": f"/\n{rules}/index.html\n{rules}/static/*\n{rules}{lasting}".encode(),
        ".nojekyll": b"",
    }


def _index(version_path: str) -> str:
    head = [
        CHARSET,
        f'<meta http-equiv="Content-Security-Policy" content="{HEADERS["Content-Security-Policy"]}">',
        '<link rel="manifest" href="./app.webmanifest">',
        '<script src="requirements.js"></script>',
    ]
    page = (WEB / "index.html").read_text(encoding="utf-8").replace(CHARSET, "\n  ".join(head), 1)
    return LOCAL_ADDRESS.sub(rf'\1="{version_path}', page)


def _web_app(version_path: str) -> dict[str, object]:
    icons = [
        {"src": f"{version_path}icons/icon-{size}.png", "sizes": f"{size}x{size}", "type": "image/png"}
        for size in (192, 512)
    ]
    return {
        "name": "Inkhorn",
        "short_name": "Inkhorn",
        "description": "Translate, summarise and chat on your own device, offline.",
        "start_url": "./",
        "scope": "./",
        "display": "standalone",
        "background_color": "#f6f5f1",
        "theme_color": "#f6f5f1",
        "icons": icons,
    }
