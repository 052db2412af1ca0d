package io.incremental.nifi.sandbox.browser;

import io.incremental.nifi.sandbox.rest.Resource;
import java.net.URI;
import java.util.List;
import org.openqa.selenium.Keys;

/** What a user does on the pages behind Advanced. */
public record AdvancedPage(Browser browser) {
    static final int WIDTH = 1400;
    static final int HEIGHT = 900;

    /** Without NiFi's frame around it, which takes seconds to load. */
    public void open(Resource component) {
        browser.open(address(component), WIDTH, HEIGHT);
    }

    public static URI address(Resource component) {
        return URI.create(component.component().findValuesAsText("customUiUrl").getFirst() + "/?id=" + component.id());
    }

    /** Goes into the frame in which NiFi shows the page. */
    void enter() {
        browser.enterFrame();
        browser.await("//main");
    }

    public void tab(String name) {
        browser.click("//*[@role='tab'][.='%s']".formatted(name));
    }

    void press(String button) {
        browser.click("//button[normalize-space()='%s'][not(@disabled)]".formatted(button));
    }

    void choose(String label, String option) {
        browser.click("//label[text()='%s']/select/option[.='%s']".formatted(label, option));
    }

    void filter(String column, String test, String value) {
        choose("Column", column);
        choose("Test", test);
        browser.use("//label[text()='Value']/input", field -> field.sendKeys(value, Keys.ENTER));
    }

    public void query(String sql) {
        browser.await("//button[.='Run'][@aria-disabled='false']");
        browser.use("//textarea", editor -> {
            editor.sendKeys(Keys.chord(Keys.CONTROL, "a"));
            browser.paste(sql);
            editor.sendKeys(Keys.chord(Keys.CONTROL, Keys.ENTER));
        });
    }

    /** Waits until the page has these words, and nothing on it is loading. Returns all of its text. */
    public String read(String words) {
        return browser.find("//main[contains(., \"%s\")][not(contains(., 'Loading…'))]".formatted(words))
                .getText();
    }

    /** The rows of a section's table, with a bar between values. */
    List<String> rows(String section) {
        browser.await("//section[@aria-label='%s']//tbody/tr".formatted(section));
        return strings(
                "return [...document.querySelectorAll(`section[aria-label='${arguments[0]}'] tbody tr`)]"
                        + ".map(row => [...row.cells].map(cell => cell.textContent.trim()).join('|'))",
                section);
    }

    List<String> strings(String script, Object... arguments) {
        return ((List<?>) browser.script(script, arguments))
                .stream().map(String::valueOf).toList();
    }
}
