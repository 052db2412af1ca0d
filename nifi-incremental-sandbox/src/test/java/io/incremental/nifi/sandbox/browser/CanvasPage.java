package io.incremental.nifi.sandbox.browser;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.Keys;

/** What a user does on NiFi's canvas, with the mouse and the keyboard. */
public record CanvasPage(Browser browser) {
    static final String DIALOG = "(//mat-dialog-container)[last()]";
    static final String TOOLTIP = "//bulletins-tip";

    private static final int WIDTH = 1800;
    private static final int HEIGHT = 1100;

    /** Larger than any flow, because the canvas draws details only for what is in view. */
    private static final int STUDIO = 3000;

    /** Whether the splash screen has gone, and the flow has come to rest. */
    private static final String SETTLED = """
            const transform = document.getElementById('canvas')?.getAttribute('transform');
            const settled = Boolean(transform) && transform === window.lastTransform
                && document.querySelector('.splash') === null;
            window.lastTransform = transform;
            return settled;""";

    /** NiFi gives a connection its arrowhead only after the animation of its back pressure bars. */
    private static final String ARROWS_DRAWN = """
            const lines = [...document.querySelectorAll('g.connection path.connection-path')];
            return lines.length > 0 && lines.every(line => line.getAttribute('marker-end'));""";

    /** Hides the palettes, puts the flow at full size in the corner, and returns the window size that fits it. */
    private static final String FRAME = """
            document.querySelector('graph-controls').remove();
            const margin = 24, canvas = document.getElementById('canvas'), box = canvas.getBBox();
            canvas.setAttribute('transform', `translate(${margin - box.x}, ${margin - box.y})`);
            const bars = innerHeight - document.getElementById('canvas-container').clientHeight;
            return [box.width + 2 * margin, box.height + 2 * margin + bars].map(Math.ceil);""";

    public void photographFlow(final URI flow, final String name) {
        browser.open(flow, STUDIO, STUDIO);
        awaitFlow();
        browser.until("the arrowheads", () -> Boolean.TRUE.equals(browser.script(ARROWS_DRAWN)));
        final List<?> size = (List<?>) browser.script(FRAME);
        browser.resize(size.getFirst(), size.getLast());
        browser.photograph(name);
    }

    /** Opens a group, and folds the two palettes away. */
    void open(final URI group) {
        browser.open(group, WIDTH, HEIGHT);
        browser.click("//navigation-control//*[contains(@class, 'fa-minus-square')]");
        browser.click("//operation-control//*[contains(@class, 'fa-minus-square')]");
    }

    /** Adds a service to the group that is open, and shows its properties. */
    void addService(final String type) {
        chooseOnCanvas("Controller Services");
        browser.click("//button[.//i[contains(@class, 'fa-plus')]]");
        chooseType(type);
        chooseForService(type, "Edit");
        tab("Properties");
    }

    void deleteService(final String name) {
        chooseForService(name, "Delete");
        confirm("Yes");
        browser.awaitGone(service(name));
    }

    void upload(final Path template, final int x, final int y) {
        dragFromToolbar("icon-group", x, y);
        browser.use("//input[@type='file']", input -> input.sendKeys(template.toString()));
        browser.await(DIALOG + "//*[contains(text(), '%s')]".formatted(template.getFileName()));
        confirm("Add");
    }

    void enter(final String group) {
        choose(named("process-group-name", group), "Enter Group");
        awaitFlow();
    }

    void setParameters(final Map<String, String> values) {
        chooseOnCanvas("Parameters");
        tab("Parameters");
        values.forEach((name, value) -> {
            browser.click(row(name) + "//button");
            press("Edit");
            browser.use("//textarea[@formcontrolname='value']", field -> {
                field.clear();
                field.sendKeys(value);
            });
            press("Ok");
            browser.awaitGone("//edit-parameter-dialog");
        });
        press("Apply");
        confirm("Close");
        backToCanvas();
    }

    void backToCanvas() {
        browser.click("//a[contains(., 'Back to P')]");
        awaitFlow();
    }

    void addProcessor(final String type, final int x, final int y) {
        dragFromToolbar("icon-processor", x, y);
        chooseType(type);
    }

    void configure(final String processor) {
        choose(processor(processor), "Configure");
        tab("Properties");
    }

    void type(final String property, final String value) {
        browser.click(row(property) + "/td[2]/div");
        browser.click("//nf-editor//*[contains(@class, 'CodeMirror-scroll') and .//pre]");
        browser.mouseAndKeys()
                .keyDown(Keys.CONTROL)
                .sendKeys("a")
                .keyUp(Keys.CONTROL)
                .perform();
        browser.paste(value);
        press("Ok");
        browser.awaitGone("//nf-editor");
    }

    void select(final String property, final String value) {
        browser.click(row(property) + "/td[2]/div");
        browser.click("//combo-editor//mat-select");
        browser.click("//mat-option[normalize-space()='%s']".formatted(value));
        press("Ok");
        browser.awaitGone("//combo-editor");
    }

    /** Presses Verify, and returns what the dialog says once it has these words. */
    String verify(final String expected) {
        browser.click("//property-verification//button");
        press("Verify");
        browser.awaitGone("//referenced-attributes-dialog");
        final String results = browser.find("//property-verification[contains(., '%s')]".formatted(expected))
                .getText();
        browser.awaitGone("//property-verification-progress");
        return results;
    }

    void terminate(final String... relationships) {
        tab("Relationships");
        for (final String relationship : relationships) {
            browser.click("//relationship-settings//div[@title='%s']/following::label[1]".formatted(relationship));
        }
    }

    void connect(final String source, final String destination, final String relationship) {
        final String arrow = processor(source) + "/..//*[@class='add-connect']";
        browser.until(arrow, () -> {
            browser.mouseAndKeys()
                    .moveToElement(browser.find(processor(source)))
                    .perform();
            return browser.shows(arrow);
        });
        browser.mouseAndKeys()
                .clickAndHold(browser.find(arrow))
                .moveByOffset(10, 10)
                .moveToElement(browser.find(processor(destination)), 0, 40)
                .moveByOffset(2, 2)
                .release()
                .perform();
        browser.click(DIALOG + "//mat-checkbox//label[normalize-space()='%s']".formatted(relationship));
        confirm("Add");
    }

    /** Rests the pointer on a processor's red square, and returns what appears. */
    String bulletin(final String processor) {
        final String icon = processor(processor) + "/..//*[contains(@class, 'bulletin-background')]";
        refreshUntil("a bulletin on " + processor, icon, true);
        browser.mouseAndKeys().moveToElement(browser.find(icon)).perform();
        return browser.find(TOOLTIP).getText();
    }

    void awaitValid() {
        refreshUntil(
                "every processor to be valid",
                "//*[contains(@class, 'run-status-icon invalid') or contains(@class, 'run-status-icon validating')]",
                false);
    }

    /** Right-clicks something, and chooses from its menu. */
    void choose(final String xpath, final String item) {
        browser.use(
                xpath, element -> browser.mouseAndKeys().contextClick(element).perform());
        pick(item);
    }

    void chooseOnCanvas(final String item) {
        browser.mouseAndKeys()
                .moveToLocation(WIDTH - 20, 130)
                .click()
                .contextClick()
                .perform();
        pick(item);
    }

    /** Presses a button that closes the dialog. */
    void confirm(final String button) {
        press(button);
        browser.awaitGone("//mat-dialog-container");
    }

    static String processor(final String name) {
        return named("processor-name", name);
    }

    private void chooseType(final String type) {
        browser.use(DIALOG + "//input", filter -> filter.sendKeys(type));
        browser.click(row(type));
        confirm("Add");
    }

    private void chooseForService(final String name, final String item) {
        browser.click(service(name) + "//button[.//i[contains(@class, 'fa-ellipsis-v')]]");
        press(item);
    }

    /** An open menu moves when its entries change, and would dodge a click at a place on the screen. */
    private void pick(String item) {
        String entry = "//*[contains(@class, 'context-menu-item')][@title='%s']".formatted(item);
        browser.await(entry);
        browser.use(entry, element -> browser.script("arguments[0].click()", element));
        browser.awaitGone(entry);
    }

    private void press(final String button) {
        browser.click("(//button[normalize-space()='%s'])[last()][not(@disabled)]".formatted(button));
    }

    private void tab(final String name) {
        browser.click("//*[@role='tab'][normalize-space()='%s']".formatted(name));
    }

    private void refreshUntil(final String event, final String xpath, final boolean shown) {
        browser.until(event, () -> {
            chooseOnCanvas("Refresh");
            return browser.shows(xpath) == shown;
        });
    }

    private void dragFromToolbar(final String icon, final int x, final int y) {
        browser.mouseAndKeys()
                .clickAndHold(browser.find("//new-canvas-item//*[contains(@class, '%s')]".formatted(icon)))
                .moveByOffset(20, 40)
                .moveToLocation(x, y)
                .release()
                .perform();
    }

    private void awaitFlow() {
        browser.await("//*[@class='processor-canvas-details']");
        browser.until("the canvas to come to rest", () -> Boolean.TRUE.equals(browser.script(SETTLED)));
    }

    private static String named(final String kind, final String name) {
        return "//*[contains(@class, '%s')][*[.='%s']]".formatted(kind, name);
    }

    private static String service(final String name) {
        return "//controller-service-table//tr[td[normalize-space()='%s']]".formatted(name);
    }

    private static String row(final String firstCell) {
        return DIALOG + "//tr[td[1][normalize-space()='%s']]".formatted(firstCell);
    }
}
