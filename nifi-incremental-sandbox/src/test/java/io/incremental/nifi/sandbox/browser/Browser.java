package io.incremental.nifi.sandbox.browser;

import io.incremental.nifi.sandbox.Project;
import io.incremental.nifi.sandbox.Wait;
import io.incremental.nifi.testing.Prerequisite;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.openqa.selenium.By;
import org.openqa.selenium.ElementNotInteractableException;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.TakesScreenshot;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;

/** A headless Chromium. Elements are named by XPath, and waited for. */
public final class Browser implements AutoCloseable {
    /** Set by {@code scripts/screenshots}: pictures then go to the docs, and otherwise to {@code .sandbox}. */
    public static final boolean FOR_DOCS = Boolean.getBoolean("screenshots");

    private static final Path PICTURES = Project.root().resolve(FOR_DOCS ? "docs/images" : ".sandbox/images");
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Prerequisite CHROMIUM = new Prerequisite(
            "canvas", "Install Chromium, and put chromedriver on PATH; on Debian, the package is chromium-driver.");

    private final ChromeDriver driver = new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(driver()).build(), options());

    void open(final URI address, final int width, final int height) {
        resize(width, height);
        driver.get("about:blank");
        driver.get(address.toString());
    }

    void reload() {
        driver.navigate().refresh();
    }

    void enterFrame() {
        driver.switchTo().frame(find("//iframe"));
    }

    void leaveFrame() {
        driver.switchTo().defaultContent();
    }

    /** Closes the window, and goes on in the one that it has opened. */
    void followNewWindow() {
        until("a new window", () -> driver.getWindowHandles().size() > 1);
        driver.close();
        driver.switchTo().window(driver.getWindowHandles().iterator().next());
    }

    void resize(final Object width, final Object height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    Object script(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    Actions mouseAndKeys() {
        return new Actions(driver, Duration.ofMillis(50));
    }

    void paste(final String text) {
        driver.executeCdpCommand("Input.insertText", Map.of("text", text));
    }

    boolean shows(final String xpath) {
        return driver.findElements(By.xpath(xpath)).stream().anyMatch(WebElement::isDisplayed);
    }

    WebElement find(final String xpath) {
        await(xpath);
        return driver.findElement(By.xpath(xpath));
    }

    void await(final String xpath) {
        until(xpath, () -> shows(xpath));
    }

    void awaitGone(final String xpath) {
        until(xpath + " to go", () -> !shows(xpath));
    }

    void click(final String xpath) {
        use(xpath, WebElement::click);
    }

    /** Tries until the element is there, and nothing covers it. */
    void use(final String xpath, final Consumer<WebElement> action) {
        until(xpath, () -> {
            action.accept(driver.findElement(By.xpath(xpath)));
            return true;
        });
    }

    void until(final String event, final Callable<Boolean> happened) {
        Wait.until(
                () -> event + " (see " + save(driver, Project.root().resolve(".sandbox"), "stuck") + ")",
                PATIENCE,
                () -> {
                    try {
                        return happened.call();
                    } catch (final NoSuchElementException
                            | StaleElementReferenceException
                            | ElementNotInteractableException e) {
                        return false;
                    }
                });
    }

    void photograph(final String name) {
        save(driver, PICTURES, name);
    }

    void photograph(final String name, final String xpath) {
        save(find(xpath), PICTURES, name);
    }

    @Override
    public void close() {
        driver.quit();
    }

    private static Path save(final TakesScreenshot subject, final Path folder, final String name) {
        try {
            return Files.write(
                    Files.createDirectories(folder).resolve(name + ".png"), subject.getScreenshotAs(OutputType.BYTES));
        } catch (final IOException exception) {
            throw new UncheckedIOException(exception);
        }
    }

    private static ChromeOptions options() {
        final ChromeOptions options = new ChromeOptions()
                .addArguments(List.of(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--force-prefers-reduced-motion",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync"));
        // Chromium refuses to start as root with its sandbox on.
        return "root".equals(System.getProperty("user.name")) ? options.addArguments("--no-sandbox") : options;
    }

    /** Named outright, because Selenium would otherwise try to download one. */
    private static File driver() {
        return CHROMIUM.require(Arrays.stream(
                                Objects.toString(System.getenv("PATH"), "").split(File.pathSeparator))
                        .map(folder -> Path.of(folder, "chromedriver"))
                        .filter(Files::isExecutable)
                        .findFirst())
                .toFile();
    }
}
