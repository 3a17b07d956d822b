from hingeline.analysis.report import report
from hingeline.analysis.report_page import report_page
from tests.support.browser import watched_page
from tests.support.toys import builtin


def test_the_page_fits_a_narrow_window_and_keeps_its_labels_in_their_charts(browser):
    with watched_page(browser, 360, 700) as window:
        window.set_content(report_page(builtin("trainer"), report(builtin("trainer"))))
        assert window.evaluate("document.documentElement.scrollWidth") <= 360
        cut_off = """texts => texts.filter(text => {
            const inner = text.getBoundingClientRect(), outer = text.ownerSVGElement.getBoundingClientRect();
            return inner.left < outer.left - 1 || inner.right > outer.right + 1;
        }).map(text => text.textContent)"""
        assert window.locator("text").count() > 50
        assert window.eval_on_selector_all("text", cut_off) == []
