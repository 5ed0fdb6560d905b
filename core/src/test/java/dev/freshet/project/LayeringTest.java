package dev.freshet.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Dependencies run one way. */
class LayeringTest {
    private static final String ROOT = "dev.freshet";

    /**
     * A package may use those of its own layer and of earlier ones. One that is not listed is in the layer of its parent, and the
     * root, with the public API, comes last.
     */
    private static final List<String> LAYERS = List.of(
            "collect error type",
            "block",
            "context task connector.loader",
            "sql",
            "function",
            "plan",
            "catalog access",
            "analyze",
            "incremental rewrite",
            "engine",
            "storage format",
            "system connector",
            "view view.managed stream mirror",
            "query",
            "view.check view.triggered view.refreshable view.dictionary",
            "schedule monitor subscription",
            "advice",
            "system.tables statement",
            "session",
            "external");

    private static final Pattern OTHER_SYSTEMS = Pattern.compile("(?i)iceberg|kafka|spark|\\blakes?\\b");
    private static final int MAX_FILES_IN_A_FOLDER = 35;

    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages(ROOT);

    /** Returns -1 for a package that has no layer. */
    private static int layer(String name) {
        if (name.equals(ROOT)) {
            return LAYERS.size();
        }
        String own = name.substring(ROOT.length() + 1);
        return IntStream.range(0, LAYERS.size())
                .filter(i -> List.of(LAYERS.get(i).split(" ", -1)).contains(own))
                .findFirst()
                .orElseGet(() -> own.contains(".") ? layer(name.substring(0, name.lastIndexOf('.'))) : -1);
    }

    @Test
    void everyPackageHasALayer() {
        assertThat(CORE.stream().map(JavaClass::getPackageName).distinct().filter(name -> layer(name) < 0))
                .isEmpty();
    }

    @Test
    void noPackageUsesALaterLayer() {
        assertThat(CORE.stream()
                        .flatMap(each -> each.getDirectDependenciesFromSelf().stream())
                        .filter(use -> use.getTargetClass().getPackageName().startsWith(ROOT)
                                && layer(use.getTargetClass().getPackageName())
                                        > layer(use.getOriginClass().getPackageName()))
                        .map(Dependency::getDescription))
                .isEmpty();
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching(ROOT + ".(**)").should().beFreeOfCycles().check(CORE);
    }

    @Test
    void coreUsesNothingThatItHoldsForTheConnectors() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".external..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(ROOT + ".external..")
                .check(CORE);
    }

    /** Compiled classes show neither comments nor all names, so this reads the sources. */
    @ParameterizedTest
    @ValueSource(strings = {"analyze", "storage", "view", "stream", "query", "schedule", "statement"})
    void namesNoOtherSystem(String folder) throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("src/main/java/dev/freshet", folder))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readAllLines(file)).as(file.toString()).noneMatch(OTHER_SYSTEMS.asPredicate());
            }
        }
    }

    @Test
    void noFolderIsTooWideToTakeIn() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("src"))) {
            assertThat(files.filter(file -> file.toString().endsWith(".java"))
                            .collect(Collectors.groupingBy(Path::getParent, Collectors.counting())))
                    .allSatisfy((folder, count) ->
                            assertThat(count).as(folder.toString()).isLessThanOrEqualTo(MAX_FILES_IN_A_FOLDER));
        }
    }

    @Test
    void onlyTheEngineTalksToDuckDb() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".engine..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", "org.duckdb..")
                .check(CORE);
    }
}
