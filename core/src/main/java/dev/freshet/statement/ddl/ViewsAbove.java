package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.Trigger;
import dev.freshet.catalog.TriggeredView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Write;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes the views above some objects along with one write's DDL, and keeps that from breaking them. It must be made before the write changes anything. */
public final class ViewsAbove {
    private final QueryPlanner planner;
    private final Reply reply;
    private final Write write;
    private final Schema first;

    /** The schema that the tables of expired rows agree with. */
    private Schema arranged;

    public ViewsAbove(QueryPlanner planner, Reply reply, Write write) {
        this.planner = planner;
        this.reply = reply;
        this.write = write;
        this.first = write.schema();
        this.arranged = first;
    }

    /** The views that read one of the names, directly or not, each after those that it reads. */
    public static List<ViewDefinition> of(Schema schema, Collection<QualifiedName> names) {
        Map<ViewDefinition, Integer> heights = new LinkedHashMap<>();
        for (ViewDefinition view : schema.all(ViewDefinition.class)) {
            List<Definition> below = schema.underQuery(view);
            if (!Collections.disjoint(view.sources(), names)
                    || below.stream().anyMatch(each -> !Collections.disjoint(schema.readBy(each), names))) {
                heights.put(view, below.size());
            }
        }
        return heights.keySet().stream()
                .sorted(Comparator.comparing(heights::get))
                .toList();
    }

    /** Brings the tables of expired rows in line with the write's definitions. This must come before any rows expire. */
    public void arrangeHistory(List<QualifiedName> names, ErrorCode code) {
        KeptHistory history = new KeptHistory(write);
        for (QualifiedName name : names) {
            write.schema().find(name, ManagedView.class).ifPresent(view -> history.arrange(arranged, view));
        }
        Set<Long> known = keepers(write.schema(), names).map(ManagedView::id).collect(Collectors.toSet());
        Dependents.require(
                keepers(write.schema(), names).filter(view -> !names.contains(view.name())),
                view -> history.arrange(arranged, view),
                code);
        write.require(state -> keepers(state.schema(), names)
                .filter(view -> !known.contains(view.id()))
                .forEach(view -> {
                    throw new QueryException(
                            ABORTED,
                            "The view %s began to keep expired rows meanwhile. Try again".formatted(view.name()));
                }));
        arranged = write.schema();
    }

    private static Stream<ManagedView> keepers(Schema schema, List<QualifiedName> names) {
        return names.stream().flatMap(name -> KeptHistory.keepersAbove(schema, name).stream());
    }

    /** Fails if, as the write now stands, a managed view above one of the names no longer compiles. */
    public void requireReadable(List<QualifiedName> names, ErrorCode code) {
        if (!arranged.equals(write.schema())) {
            arrangeHistory(names, code);
        }
        Schema schema = write.schema();
        List<ManagedView> above = names.stream()
                .flatMap(name -> schema.managedViewsOn(name).stream())
                .distinct()
                .toList();
        Dependents.require(above.stream(), view -> planner.compile(view, write), code);
        ExpiryNotices notices = new ExpiryNotices(planner, reply, write);
        Stream.concat(names.stream().flatMap(name -> schema.find(name, ManagedView.class).stream()), above.stream())
                .distinct()
                .forEach(view -> notices.give(first, view));
    }

    /** Notes which views of any kind above the names work now, and returns a check that fails if one of those no longer does. */
    public Runnable watch(List<QualifiedName> names) {
        List<Long> working = of(write.schema(), names).stream()
                .filter(this::works)
                .map(ViewDefinition::id)
                .toList();
        List<Long> readable = write.schema().streams().stream()
                .filter(stream -> write.schema().find(stream.source()).stream()
                        .flatMap(source -> write.schema().under(source).stream())
                        .anyMatch(each -> names.contains(each.name())))
                .filter(stream -> planner.streams(write).fault(stream).isEmpty())
                .map(StreamDefinition::id)
                .toList();
        return () -> {
            Dependents.require(present(working, ViewDefinition.class), this::check, HAVE_DEPENDENT_OBJECTS);
            present(readable, StreamDefinition.class)
                    .forEach(stream -> planner.streams(write).fault(stream).ifPresent(fault -> {
                        throw new QueryException(
                                HAVE_DEPENDENT_OBJECTS,
                                "This would break the stream %s: %s".formatted(stream.name(), fault));
                    }));
        };
    }

    private <D extends Definition> Stream<D> present(List<Long> ids, Class<D> kind) {
        return ids.stream().flatMap(id -> write.schema().find(id).stream()).map(kind::cast);
    }

    private boolean works(ViewDefinition view) {
        try {
            check(view);
            return true;
        } catch (QueryException broken) {
            return false;
        }
    }

    private void check(ViewDefinition view) {
        Analyzer analyzer = planner.beforeRun().describer(write);
        if (view instanceof TriggeredView triggered) {
            for (Trigger trigger : triggered.triggers()) {
                write.schema()
                        .find(trigger.source(), TableDefinition.class)
                        .ifPresent(source -> analyzer.triggered(view, trigger, source.scan()));
            }
        } else {
            analyzer.withSampleParameters().check(view);
        }
    }
}
