package dev.freshet.storage.table;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.Runs;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.ViewDefinition;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * The registry of all that follows a table or a managed view, with how far each has come. It alone decides which history
 * is kept. Positions commit with their consumers' own rows, so the registry is read from a State and stores nothing.
 */
public record Consumers(State state, Definition source) {
    public enum Need {
        /** It wants the removed rows, and rebuilds without them: a managed view, or the stages of a refreshable one. */
        CHANGES_OR_REBUILD,
        /** It goes stale without the removed rows: a standard stream. */
        CHANGES,
        /** It wants each inserted row once: any stream, since an append-only one may start at its offset, or APPEND INCREMENTAL. */
        INSERTS
    }

    /** The position is {@link TableVersion#NEW} for a consumer that has yet to read anything. */
    record Consumer(long id, TableVersion position) {}

    Stream<Consumer> with(Need need) {
        return switch (need) {
            case CHANGES_OR_REBUILD -> Stream.concat(managedViews(), stagesOfRuns());
            case CHANGES -> standardStreams();
            case INSERTS -> Stream.concat(allStreams(), cursors());
        };
    }

    boolean have(Need need) {
        return with(need).findAny().isPresent();
    }

    public boolean wantRemovedRows() {
        return have(Need.CHANGES_OR_REBUILD) || have(Need.CHANGES);
    }

    /** The version up to which no consumer needs removed rows. A view that is not yet built may be building from any. */
    long removalsPassedByAll(Retention retention) {
        return Stream.concat(
                        with(Need.CHANGES_OR_REBUILD)
                                .map(Consumer::position)
                                .filter(seen -> (seen.equals(TableVersion.NEW) && !retention.diskIsShort())
                                        || retention.keepsForView(seen, now())),
                        with(Need.CHANGES)
                                .map(Consumer::position)
                                .filter(seen -> retention.keepsForStream(seen, now())))
                .mapToLong(TableVersion::version)
                .reduce(now().version(), Math::min);
    }

    /** The last block that all who want inserted rows have passed, if there are any such. */
    OptionalLong insertsPassedByAll() {
        return with(Need.INSERTS)
                .mapToLong(consumer -> consumer.position.version())
                .min();
    }

    private TableVersion now() {
        return state.version(source.id());
    }

    /** A built view that has no version of the source reads it through another view, and holds nothing back. */
    private Stream<Consumer> managedViews() {
        return state.schema().managedViewsOn(source.name()).stream()
                .map(view -> new Consumer(
                        view.id(),
                        state.checkpoint(view.id())
                                .map(checkpoint -> checkpoint.sources().getOrDefault(source.id(), now()))
                                .orElse(TableVersion.NEW)));
    }

    private Stream<Consumer> stagesOfRuns() {
        return state.runs().keySet().stream()
                .flatMap(id -> state.checkpoint(id).stream().flatMap(checkpoint -> at(id, checkpoint.sources())));
    }

    /** A stale stream will never read again, and holds nothing back. */
    private Stream<Consumer> standardStreams() {
        Schema schema = state.schema();
        return (source instanceof ViewDefinition
                        ? schema.streamsOn(source.name())
                        : schema.standardStreams(source.name()))
                .stream().map(stream -> {
                    StreamOffset offset = state.offset(stream.id());
                    TableVersion seen = offset.versions().getOrDefault(source.id(), now());
                    return new Consumer(
                            stream.id(), offset.cut() == null && seen.version() >= now().historyFrom() ? seen : now());
                });
    }

    /** To a stream whose table was replaced, all the rows of the new one are new. */
    private Stream<Consumer> allStreams() {
        return Stream.concat(
                        state.streamsAt(source.id()).stream(),
                        state.schema().streamsOn(source.name()).stream().map(StreamDefinition::id))
                .distinct()
                .map(id -> new Consumer(id, state.offset(id).versions().getOrDefault(source.id(), TableVersion.NEW)));
    }

    /** A dropped view counts while UNDROP can bring it back, or it would get attached rows a second time. */
    private Stream<Consumer> cursors() {
        Stream<Map.Entry<Long, Runs>> dropped = state.dropped().values().stream()
                .flatMap(each -> each.progress().entrySet().stream())
                .flatMap(part -> Stream.ofNullable(part.getValue().runs()).map(runs -> Map.entry(part.getKey(), runs)));
        return Stream.concat(state.runs().entrySet().stream(), dropped)
                .flatMap(view -> Stream.ofNullable(view.getValue().result())
                        .flatMap(result -> at(view.getKey(), result.cursors())));
    }

    private Stream<Consumer> at(long id, Map<Long, TableVersion> positions) {
        return Stream.ofNullable(positions.get(source.id())).map(position -> new Consumer(id, position));
    }
}
