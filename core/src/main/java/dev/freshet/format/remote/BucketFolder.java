package dev.freshet.format.remote;

import static dev.freshet.error.ErrorCode.NETWORK_ERROR;
import static dev.freshet.error.ErrorCode.S3_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.analyze.data.DataRequest;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/** Reads and writes the objects under one prefix of a bucket. An object appears whole or not at all. */
public final class BucketFolder implements AutoCloseable {
    private static final int LEAST_PART_BYTES = 16 << 20;
    private static final int MAX_PARTS = 10_000;
    private static final int TRIES = 3;
    private static final int CONFLICT = 409;
    private static final int PRECONDITION_FAILED = 412;
    private static final Duration BETWEEN_TRIES = Duration.ofMillis(300);
    private static final Pattern UPLOAD_ID = Pattern.compile("<UploadId>([^<]+)</UploadId>");

    private final Downloads limits;
    private final DataRequest.Bucket call;
    private final Settings settings;
    private final Supplier<Path> files;
    private final WebClient client;

    /** The supplier gives names for working files, which the caller deletes. */
    public BucketFolder(Downloads limits, DataRequest.Bucket call, Settings settings, Supplier<Path> files) {
        this.limits = limits;
        this.call = call;
        this.settings = settings;
        this.files = files;
        client = new WebClient(limits, settings, files);
    }

    private static String target(Bucket bucket, String name) {
        return SdkHttpUtils.urlEncodeIgnoreSlashes(bucket.path() + "/" + name);
    }

    /** Copies the object to a working file, if it exists. */
    public Optional<Path> fetch(String name) {
        Bucket bucket = new Bucket(client, call);
        WebClient.Response response =
                retried(() -> bucket.send(SdkHttpMethod.GET, target(bucket, name), Map.of(), null));
        return response.status() == WebClient.NOT_FOUND
                ? Optional.empty()
                : Optional.of(Bucket.requireSuccess(response, "read " + call.pattern())
                        .file());
    }

    /** Writes a small object, and returns false if the name has other content already. */
    public boolean create(String name, byte[] content) throws IOException {
        Bucket bucket = new Bucket(client, call);
        WebClient.Response response = retried(
                () -> bucket.send(SdkHttpMethod.PUT, target(bucket, name), Map.of("If-None-Match", "*"), content));
        if (response.status() == PRECONDITION_FAILED) {
            // An earlier try may have got through though its answer did not.
            Optional<Path> present = fetch(name);
            return present.isPresent() && Arrays.equals(Files.readAllBytes(present.get()), content);
        }
        Bucket.requireSuccess(response, "write to " + call.pattern());
        return true;
    }

    /** Uploads a file, in parts if it is large. */
    public void upload(String name, Path file) throws IOException {
        Bucket bucket = new Bucket(client, call);
        String target = target(bucket, name);
        long size = Files.size(file);
        if (size <= LEAST_PART_BYTES) {
            write(bucket, SdkHttpMethod.PUT, target, Files.readAllBytes(file));
            return;
        }
        Matcher id =
                UPLOAD_ID.matcher(Files.readString(write(bucket, SdkHttpMethod.POST, target + "?uploads=", new byte[0])
                        .file()));
        if (!id.find()) {
            throw new QueryException(S3_ERROR, "Cannot write to " + call.pattern() + ": no upload was begun");
        }
        String upload = "?uploadId=" + SdkHttpUtils.urlEncode(id.group(1));
        try {
            uploadParts(
                    bucket, target + upload, file, Math.toIntExact(Math.max(LEAST_PART_BYTES, size / MAX_PARTS + 1)));
        } catch (IOException | RuntimeException failure) {
            discard(name, upload);
            throw failure;
        }
    }

    private void uploadParts(Bucket bucket, String upload, Path file, int partBytes) throws IOException {
        StringBuilder parts = new StringBuilder("<CompleteMultipartUpload>");
        try (InputStream in = Files.newInputStream(file)) {
            int number = 1;
            for (byte[] part = in.readNBytes(partBytes); part.length > 0; part = in.readNBytes(partBytes), number++) {
                String tag = write(bucket, SdkHttpMethod.PUT, upload + "&partNumber=" + number, part)
                        .headers()
                        .getOrDefault("etag", "");
                parts.append("<Part><PartNumber>%d</PartNumber><ETag>%s</ETag></Part>".formatted(number, tag));
            }
        }
        byte[] list = parts.append("</CompleteMultipartUpload>").toString().getBytes(UTF_8);
        // S3 sends the status before it joins the parts, so only the body tells whether that worked.
        for (int tried = 1;
                !Files.readString(
                                write(bucket, SdkHttpMethod.POST, upload, list).file())
                        .contains("CompleteMultipartUploadResult");
                tried++) {
            if (tried == TRIES) {
                throw new QueryException(S3_ERROR, "Cannot write to " + call.pattern() + ": the parts were not joined");
            }
            LockSupport.parkNanos(BETWEEN_TRIES.toNanos() * tried);
        }
    }

    private WebClient.Response write(Bucket bucket, SdkHttpMethod method, String target, byte[] body) {
        return Bucket.requireSuccess(
                retried(() -> bucket.send(method, target, Map.of(), body)), "write to " + call.pattern());
    }

    /** Tries once to delete the object. */
    public void discard(String name) {
        discard(name, "");
    }

    /** It has a client of its own, as the statement may have been cancelled. */
    private void discard(String name, String upload) {
        try (WebClient own = new WebClient(
                new Downloads(limits.hosts(), () -> Long.MAX_VALUE, new Cancellation()), settings, files)) {
            Bucket bucket = new Bucket(own, call);
            Bucket.requireSuccess(
                    bucket.send(SdkHttpMethod.DELETE, target(bucket, name) + upload, Map.of(), null),
                    "tidy " + call.pattern());
        } catch (QueryException failure) {
            System.getLogger(BucketFolder.class.getName()).log(System.Logger.Level.WARNING, failure.getMessage());
        }
    }

    /** A large upload has many requests, and S3 expects its clients to repeat one now and then. */
    private static WebClient.Response retried(Supplier<WebClient.Response> request) {
        for (int tried = 1; tried < TRIES; tried++) {
            try {
                WebClient.Response response = request.get();
                if (response.status() / 100 != 5 && response.status() != CONFLICT) {
                    return response;
                }
            } catch (QueryException failure) {
                if (failure.code() != NETWORK_ERROR) {
                    throw failure;
                }
            }
            LockSupport.parkNanos(BETWEEN_TRIES.toNanos() * tried);
        }
        return request.get();
    }

    @Override
    public void close() {
        client.close();
    }
}
