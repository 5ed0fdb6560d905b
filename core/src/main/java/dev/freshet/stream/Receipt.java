package dev.freshet.stream;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.catalog.TableVersion;
import dev.freshet.error.QueryException;
import dev.freshet.storage.commit.StoredForms;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The text by which a client says, after it has dealt with a stream's rows, how far its read went. */
final class Receipt {
    private Receipt() {}

    /** Writes a receipt, which has the stream's id, each source's id and counters, and a checksum. */
    static String of(StreamDefinition stream, StreamOffset end) {
        String body = end.versions().entrySet().stream()
                .map(source -> LongStream.concat(
                                LongStream.of(source.getKey()), Arrays.stream(counters(source.getValue())))
                        .mapToObj(Long::toString)
                        .collect(joining(".")))
                .collect(joining("-", stream.id() + "-", ""));
        return body + "-" + checksum(body);
    }

    private static long[] counters(TableVersion version) {
        return new long[] {version.version(), version.added(), version.removed()};
    }

    private static String checksum(String body) {
        return StoredForms.digest(body).substring(0, 8);
    }

    /** The versions of the sources that the read saw. */
    static SortedMap<Long, TableVersion> versions(String receipt) {
        List<String> parts = List.of(receipt.split("-", -1));
        List<String> body = parts.subList(0, parts.size() - 1);
        if (body.size() < 2
                || !parts.get(body.size()).equals(checksum(String.join("-", body)))
                || !body.stream().skip(1).allMatch(part -> part.matches("\\d{1,18}(\\.\\d{1,18}){3}"))) {
            throw new QueryException(BAD_ARGUMENTS, "A receipt is the value of change$receipt, and this text is none");
        }
        SortedMap<Long, TableVersion> versions = new TreeMap<>();
        for (String part : body.subList(1, body.size())) {
            long[] numbers = Arrays.stream(part.split("\\.", -1))
                    .mapToLong(Long::parseLong)
                    .toArray();
            versions.put(
                    numbers[0],
                    new TableVersion(numbers[1], numbers[2] - numbers[3], numbers[2], numbers[3], 0, 0, 0, 0, 0, 0));
        }
        return versions;
    }

    /** The offset after an acknowledgement, given the stream's present one and the furthest that it could have. */
    static StreamOffset offset(String receipt, StreamDefinition stream, StreamOffset start, StreamOffset end) {
        SortedMap<Long, TableVersion> versions = versions(receipt);
        boolean isOwn = receipt.startsWith(stream.id() + "-");
        if (isOwn && isUpTo(versions, start.versions())) {
            return start.carried() == null
                    ? start
                    : withinCarried(
                            stream,
                            start,
                            requireNonNull(versions.get(versions.firstKey())).version());
        }
        boolean goesForward =
                !start.versions().keySet().equals(versions.keySet()) || isUpTo(start.versions(), versions);
        if (!isOwn || !goesForward || !isUpTo(versions, end.versions())) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "The receipt is not from stream %s, or the stream or its source was replaced since. Read it again"
                            .formatted(stream.name()));
        }
        return new StreamOffset(versions, null, end.fingerprint());
    }

    /** Of the changes from before the view's present query, only those up to the last version of each query are still told apart. */
    private static StreamOffset withinCarried(StreamDefinition stream, StreamOffset start, long version) {
        List<Long> carried = requireNonNull(start.carried());
        int place = carried.indexOf(version);
        if (place < 0 && version > carried.get(0)) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "The view of stream %s was given another query since that read. Read it again"
                            .formatted(stream.name()));
        }
        return place < 0
                ? start
                : start.carrying(
                        place == carried.size() - 1 ? null : List.copyOf(carried.subList(place, carried.size())));
    }

    private static boolean isUpTo(Map<Long, TableVersion> earlier, Map<Long, TableVersion> later) {
        return earlier.keySet().equals(later.keySet())
                && earlier.entrySet().stream().allMatch(source -> {
                    long[] own = counters(source.getValue());
                    long[] limit = counters(requireNonNull(later.get(source.getKey())));
                    return IntStream.range(0, own.length).allMatch(i -> own[i] <= limit[i]);
                });
    }
}
