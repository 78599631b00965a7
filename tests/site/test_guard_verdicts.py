"""What a note's page says of a guard, in Chromium."""

from playwright.sync_api import expect

from tests.site.reading import Published


def test_each_guard_reads_as_a_rule_with_its_own_verdict(folder, page, host):
    folder.write("Cargo.toml", "tokio = 1\n")
    guards = ", ".join(
        f"{{forbid: '{each}', in: [Cargo.toml]}}" for each in ("(", "tokio", "rayon")
    )
    idle = "{forbid: x, in: [nowhere], message: Keep it small.}"
    folder.note("maxims/lean", guards=f"[{guards}, {idle}]")
    folder.commit()
    built = folder.json("build", "--fail-on", "never")
    page.goto(f"{host(Published(folder.root / built['out']).root)}maxims/lean/")

    verdicts = ["Cannot be checked", "Broken", "Holds", "Cannot be checked"]
    expect(page.locator("[data-guard]")).to_have_text(verdicts)
    malformed, idle = page.locator("li:has(> [data-guard=unchecked])").all()
    expect(malformed).to_contain_text("regular expression")
    expect(idle).to_contain_text("Keep it small.")
    expect(idle).to_contain_text("nowhere leaves no text file to check")
    broken = page.locator("li:has(> [data-guard=broken])")
    expect(broken).to_contain_text("No line of Cargo.toml may match tokio.")
