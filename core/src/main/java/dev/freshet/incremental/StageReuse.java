package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Maps;
import dev.freshet.function.primitive.Maintenance;
import dev.freshet.plan.Column;
import dev.freshet.plan.Fingerprint;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Finds, for the stages of a view's new query, those of its old one that hold the same rows, with the same columns or more. */
public final class StageReuse {
    private final StagedView before;
    private final StagedView after;

    /** For each new stage that has a forerunner, by its table: a scan that reads its columns from that. */
    private final Map<String, Plan.Scan> found = new HashMap<>();

    public StageReuse(StagedView before, StagedView after) {
        this.before = before;
        this.after = after;
        for (Stage stage : after.stages()) {
            Map<String, Column> wanted = meanings(stage, this::onOldStages);
            before.stages().stream()
                    .filter(old -> old.getClass() == stage.getClass())
                    .flatMap(old -> read(stage, wanted, old).stream())
                    .findFirst()
                    .ifPresent(scan -> found.put(stage.scan().table(), scan));
        }
    }

    /** The stage's rows from the old storage, if it has them. */
    public Optional<Plan> rows(Stage stage) {
        return Optional.ofNullable(found.get(stage.scan().table()));
    }

    public boolean findsAny() {
        return !found.isEmpty();
    }

    /** Whether every stage is stored just as it would be. */
    public boolean findsAllInPlace() {
        return before.stages().size() == after.stages().size()
                && IntStream.range(0, after.stages().size()).allMatch(i -> {
                    Plan.Scan scan = after.stages().get(i).scan();
                    return scan.equals(found.get(scan.table()))
                            && scan.columns().size()
                                    == before.stages().get(i).scan().columns().size();
                });
    }

    private static Optional<Plan.Scan> read(Stage stage, Map<String, Column> wanted, Stage old) {
        Map<String, Column> known = meanings(old, scan -> scan);
        if (!known.keySet().containsAll(wanted.keySet())) {
            return Optional.empty();
        }
        Map<Column, String> names = new HashMap<>();
        wanted.forEach(
                (meaning, column) -> names.put(column, old.scan().stored().get(known.get(meaning))));
        Map<Column, String> stored = new LinkedHashMap<>();
        stage.scan().columns().forEach(column -> stored.put(column, requireNonNull(names.get(column))));
        return Optional.of(new Plan.Scan(old.scan().tableId(), old.scan().table(), stored));
    }

    /** Ties and sums of floats do not repeat, so a stage is taken over only if the stages under it are. */
    private Plan onOldStages(Plan.Scan scan) {
        Stage own = after.find(scan.table()).orElse(null);
        Plan.Scan old = found.get(scan.table());
        if (own == null || old == null) {
            return own == null ? scan : scan.from("new " + scan.table());
        }
        return new Plan.Scan(
                old.tableId(),
                old.table(),
                Maps.zip(
                        scan.columns(),
                        own.columnsOf(scan).stream().map(old.stored()::get).toList()));
    }

    /** The stage's columns by what they mean, which includes what the rows do. Columns that mean the same are numbered. */
    private static Map<String, Column> meanings(Stage stage, Function<Plan.Scan, Plan> scans) {
        List<? extends Plan> parts = stage instanceof AggregateStage groups ? groups.feeds() : List.of(stage.build());
        Map<String, Column> columns = new HashMap<>();
        for (Column column : stage.scan().columns()) {
            Plan part = parts.stream()
                    .filter(each -> each.columns().contains(column))
                    .findFirst()
                    .orElseThrow();
            // A bound is computed as an extreme is, but does not stay exact.
            boolean isBound = stage instanceof AggregateStage groups
                    && groups.states().stream()
                            .anyMatch(
                                    state -> state.column().equals(column) && state.maintenance() == Maintenance.WIDEN);
            String meaning = Fingerprint.of(Plans.replaceScans(Plans.select(part, List.of(column)), scans))
                    + isBound
                    + stage.identity().contains(column);
            while (columns.putIfAbsent(meaning, column) != null) {
                meaning += "'";
            }
        }
        return columns;
    }
}
