from pensieve_docs.staleness import Scan

KEY = "knowledge/auth"
NOTE = ".pensieve/knowledge/auth/content.md"
AUTH = """\
fn verify_token(token: &str) -> bool {
    token.starts_with("valid")
}

fn refresh() {}
""" + "".join(f"// Line {number}, which survives a rename.\n" for number in range(9))


def reasons(folder, key=KEY, code="CODE-001"):
    return Scan(folder.corpus()).freshness([code]).reasons.get(key, [])


def subjects(folder, key=KEY, code="CODE-001"):
    return [reason.subject for reason in reasons(folder, key, code)]


def replace(folder, path, old, new):
    text = folder.read(path)
    assert old in text
    folder.write(path, text.replace(old, new))


def rename_function(folder):
    replace(folder, "src/auth.rs", "verify_token", "check_token")


def without_cache(folder):
    (folder.root / ".pensieve/.state/cache.sqlite").unlink()
    return folder
