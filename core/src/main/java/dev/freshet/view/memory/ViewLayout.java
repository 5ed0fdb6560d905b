package dev.freshet.view.memory;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.incremental.Stage;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.view.managed.CompiledView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A view as memory sees it: its own stages and those of all the views below as one list, over the tables at the bottom. A stack of views
 * thus advances in one step, whatever the checkpoints of its members are.
 */
final class ViewLayout {
    /** A stage, with the view that stores it and its number there. */
    record Part(CompiledView owner, Stage stage, int number) {
        String table() {
            return stage.scan().table();
        }

        long storedRows(State state) {
            return state.checkpoint(owner.id()).orElseThrow().stageRows().get(number);
        }

        /** The stage's columns that memory can hold. */
        Plan.Scan heldColumns() {
            Map<Column, String> stored = new LinkedHashMap<>(stage.scan().stored());
            stored.keySet().removeIf(column -> !LongForm.holds(column.type()));
            return new Plan.Scan(stage.scan().tableId(), table(), stored);
        }
    }

    final CompiledView view;
    final List<CompiledView> views;
    final List<Part> parts = new ArrayList<>();

    /** The stages that a read of the view scans. */
    final List<Part> exposed;

    /** The scans of tables under the stages, by the tables' ids. */
    final SortedMap<Long, List<Plan.Scan>> scans = new TreeMap<>();

    final boolean isRemote;

    /** Whether memory can hold all that a change needs. If not, it only keeps what DuckDB has worked out. */
    final boolean canAdvance;

    ViewLayout(CompiledView view, Schema schema) {
        this.view = view;
        views = view.fromTheBottom();
        for (CompiledView each : views) {
            List<Stage> stages = each.staged().stages();
            stages.forEach(stage -> parts.add(new Part(each, stage, stages.indexOf(stage))));
        }
        Set<String> read = Plans.scans(view.staged().result()).stream()
                .map(Plan.Scan::table)
                .collect(Collectors.toSet());
        exposed = parts.stream().filter(part -> read.contains(part.table())).toList();
        for (Part part : parts) {
            for (Plan.Scan scan : Plans.scans(part.stage.build())) {
                if (views.stream().noneMatch(each -> each.id() == scan.tableId())) {
                    scans.computeIfAbsent(scan.tableId(), id -> new ArrayList<>())
                            .add(scan);
                }
            }
        }
        isRemote = schema.readsRemote(view.view());
        canAdvance = !isRemote
                && Stream.concat(
                                parts.stream().map(part -> part.stage.scan()),
                                scans.values().stream().flatMap(List::stream))
                        .flatMap(scan -> scan.columns().stream())
                        .allMatch(column -> LongForm.holds(column.type()));
    }

    boolean isStack() {
        return views.size() > 1;
    }

    static long storedRows(List<Part> some, State state) {
        return some.stream().mapToLong(part -> part.storedRows(state)).sum();
    }

    /** The stored names of a table's columns that the view reads. */
    List<String> columnsOf(long tableId) {
        return requireNonNull(scans.get(tableId)).stream()
                .flatMap(scan -> scan.stored().values().stream())
                .distinct()
                .toList();
    }

    /** The tables' versions, as the function has them. */
    Map<Long, TableVersion> versions(LongFunction<TableVersion> version) {
        Map<Long, TableVersion> versions = new HashMap<>();
        scans.keySet().forEach(id -> versions.put(id, version.apply(id)));
        return versions;
    }
}
