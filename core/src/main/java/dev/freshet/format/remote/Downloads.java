package dev.freshet.format.remote;

import static dev.freshet.error.ErrorCode.RECEIVED_ERROR_FROM_REMOTE_IO_SERVER;

import dev.freshet.access.AllowedHosts;
import dev.freshet.analyze.data.DataRequest;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.file.Globs;
import dev.freshet.format.file.Source;
import dev.freshet.storage.commit.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Copies remote files to working files, from which they are read as local ones are.
 *
 * @param spareBytes tells how much may still be written to the disk
 */
public record Downloads(AllowedHosts hosts, LongSupplier spareBytes, Cancellation cancellation) {
    public static Downloads of(Store store, Cancellation cancellation) {
        return new Downloads(store.part(AllowedHosts.class), () -> store.disk().spareBytes(), cancellation);
    }

    /** Each source is named by its address, without whatever could be secret in that. */
    public List<Source> fetch(DataRequest.Origin origin, Settings settings, Supplier<Path> files) {
        try (WebClient client = new WebClient(this, settings, files)) {
            return origin instanceof DataRequest.Bucket bucket
                    ? new BucketReader(new Bucket(client, bucket), cancellation).fetch(settings)
                    : fetch(client, (DataRequest.Web) origin);
        }
    }

    private static List<Source> fetch(WebClient client, DataRequest.Web origin) {
        List<String> addresses = Globs.alternatives(origin.pattern());
        List<Source> sources = new ArrayList<>();
        WebClient.Response missing = null;
        for (String address : addresses) {
            WebClient.Response response = client.follow(WebAddress.parse(address), origin.headers());
            // As in ClickHouse, a pattern may name files that do not exist.
            if (response.status() == WebClient.NOT_FOUND) {
                missing = response;
            } else {
                sources.add(source(response, origin));
            }
        }
        return sources.isEmpty() && missing != null ? List.of(source(missing, origin)) : sources;
    }

    private static Source source(WebClient.Response response, DataRequest.Web origin) {
        if (!response.isSuccess()) {
            // An error page may quote the request.
            boolean sentSecret = !origin.headers().isEmpty()
                    || !response.address().login().isEmpty()
                    || response.address().target().contains("?");
            throw new QueryException(
                    RECEIVED_ERROR_FROM_REMOTE_IO_SERVER,
                    "%s answered with status %d%s"
                            .formatted(
                                    response.address(),
                                    response.status(),
                                    sentSecret ? "" : ": " + response.excerpt()));
        }
        return response.source(response.address().toString());
    }
}
