package io.incremental.nifi;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.incremental.nifi.dialect.Dialect;
import io.incremental.nifi.error.Failure;
import io.incremental.nifi.plan.RunContext;
import io.incremental.nifi.run.Run;
import io.incremental.nifi.source.Vendor;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the floors that docs/architecture.md draws. */
class ArchitectureTest {
    private static final String ROOT = "io.incremental.nifi.";
    private static final JavaClasses BUNDLE = new ClassFileImporter()
            .importUrl(Failure.class.getProtectionDomain().getCodeSource().getLocation());

    private static final Set<String> GROUND = Set.of("error", "sql", "template", "run", "dialect", "plan");
    private static final Set<String> CONTRACTS =
            Set.of("catalog", "bulk", "capture", "changelog", "source", "schedule", "checksum");
    private static final Set<String> WRITING =
            Set.of("bookkeeping", "late", "load", "files", "join", "compare", "query", "openlineage");
    private static final Set<String> NIFI = Set.of("processors", "services", "web");

    /** The packages of the registered warehouses and source databases. */
    private static final Set<String> DATABASES = Stream.of(Dialect.class, Vendor.class)
            .flatMap(contract -> ServiceLoader.load(contract).stream())
            .map(provider -> topPackage(provider.type().getName()))
            .collect(Collectors.toSet());

    private static final List<Set<String>> FLOORS =
            List.of(GROUND, CONTRACTS, DATABASES, WRITING, Set.of("patterns"), NIFI);

    @Test
    void everyPackageIsOnAFloorAndImportsNothingFromAbove() {
        assertThat(BUNDLE).allMatch(type -> floor(type) >= 0);
        assertThat(dependencies((from, to) -> floor(to) > floor(from))).isEmpty();
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching(ROOT + "(**)").should().beFreeOfCycles().check(BUNDLE);
    }

    @Test
    void patternsDoNotImportEachOther() {
        slices().matching(ROOT + "patterns.(*)").should().notDependOnEachOther().check(BUNDLE);
    }

    /** A connection pool is a warehouse's own, but it needs NiFi, and its class name is permanent. */
    @Test
    void onlyItsPoolImportsADatabasesPackage() {
        assertThat(dependencies((from, to) -> DATABASES.contains(topPackage(to.getName()))
                        && !topPackage(from.getName()).equals(topPackage(to.getName()))
                        && !topPackage(from.getName()).equals("services")))
                .isEmpty();
    }

    @Test
    void noNameOutsideADatabasesPackageMentionsIt() {
        assertThat(BUNDLE.stream()
                        .filter(type -> !DATABASES.contains(topPackage(type.getName())))
                        .filter(type -> !topPackage(type.getName()).equals("services"))
                        .flatMap(type -> Stream.concat(
                                Stream.of(type.getName()),
                                type.getMembers().stream().map(member -> type.getName() + "." + member.getName())))
                        .filter(name -> DATABASES.stream().anyMatch(name.toLowerCase(Locale.ROOT)::contains)))
                .isEmpty();
    }

    @Test
    void contractsAndDatabasesAreNotHandedTheRun() {
        assertThat(dependencies((from, to) -> to.isEquivalentTo(RunContext.class)
                        && floor(from) > 0
                        && floor(from) < FLOORS.indexOf(WRITING)))
                .isEmpty();
    }

    @Test
    void onlyTheExecutorAndTheProcessorsKnowOfADryRun() {
        noClasses()
                .that()
                .resideOutsideOfPackages(ROOT + "run", ROOT + "plan", ROOT + "processors")
                .should()
                .callMethod(Run.class, "dryRun")
                .check(BUNDLE);
    }

    @Test
    void onlyProcessorsAndServicesUseNiFi() {
        noClasses()
                .that()
                .resideOutsideOfPackages(ROOT + "processors..", ROOT + "services..", ROOT + "web..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.nifi..")
                .check(BUNDLE);
    }

    @Test
    void onlyTheTemplatePackageUsesVelocity() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + "template..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.velocity..")
                .check(BUNDLE);
    }

    private static List<String> dependencies(BiPredicate<JavaClass, JavaClass> forbidden) {
        return BUNDLE.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> use.getTargetClass().getName().startsWith(ROOT))
                .filter(use -> forbidden.test(use.getOriginClass(), use.getTargetClass()))
                .map(use -> use.getOriginClass().getName() + " -> "
                        + use.getTargetClass().getName())
                .distinct()
                .toList();
    }

    private static int floor(JavaClass type) {
        return IntStream.range(0, FLOORS.size())
                .filter(floor -> FLOORS.get(floor).contains(topPackage(type.getName())))
                .findFirst()
                .orElse(-1);
    }

    private static String topPackage(String className) {
        return className.substring(ROOT.length()).split("\\.")[0];
    }
}
