package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.access.AllowedHosts;
import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** An S3 service. DuckDB cannot reach one, so data files are copied to and from local disk. */
final class BucketStorage implements Storage {
    static final String DEFAULT_REGION = "us-east-1";

    private static final Pattern LOCATION = Pattern.compile("s3[an]?://([^/]+)/*(.*?)/*");

    /** S3's answer while another conditional write of the same key is under way. It asks for the request again. */
    private static final int CONFLICT = 409;

    private static final int MAX_CONFLICTS = 8;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(25);

    private final BucketAccess access;
    private final S3Client client;
    private final Copies copies;

    BucketStorage(BucketAccess access, Copies copies, AllowedHosts hosts) {
        this.access = access;
        this.copies = copies;
        // With all of this stated, the SDK never asks the machine's metadata service for it.
        S3ClientBuilder builder = S3Client.builder()
                .defaultsMode(DefaultsMode.STANDARD)
                .region(Region.of(access.region().isEmpty() ? DEFAULT_REGION : access.region()))
                .credentialsProvider(
                        access.key().isEmpty()
                                ? AnonymousCredentialsProvider.create()
                                : StaticCredentialsProvider.create(
                                        access.token().isEmpty()
                                                ? AwsBasicCredentials.create(access.key(), access.secret())
                                                : AwsSessionCredentials.create(
                                                        access.key(), access.secret(), access.token())))
                .httpClientBuilder(UrlConnectionHttpClient.builder())
                // Only the SDK knows which host a bucket has in which region.
                .overrideConfiguration(config -> config.addExecutionInterceptor(new ExecutionInterceptor() {
                    @Override
                    public void beforeTransmission(Context.BeforeTransmission context, ExecutionAttributes attributes) {
                        hosts.require(
                                context.httpRequest().host(),
                                context.httpRequest().port());
                    }
                }))
                // Other services than Amazon's stumble over the newer checksums.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
        client = (access.endpoint().isEmpty()
                        ? builder.crossRegionAccessEnabled(true)
                        : builder.endpointOverride(BucketUrl.plain(access.endpoint(), Set.of("http", "https")))
                                .forcePathStyle(true))
                .build();
    }

    static boolean holds(String location) {
        return LOCATION.matcher(location).matches();
    }

    private static GetObjectRequest object(String location) {
        Matcher parts = LOCATION.matcher(location);
        if (!parts.matches()) {
            throw new QueryException(BAD_ARGUMENTS, Quoting.string(location) + " is not a location in a bucket");
        }
        return GetObjectRequest.builder()
                .bucket(parts.group(1))
                .key(parts.group(2))
                .build();
    }

    private static PutObjectRequest.Builder put(String location) {
        GetObjectRequest object = object(location);
        return PutObjectRequest.builder().bucket(object.bucket()).key(object.key());
    }

    @Override
    public String canonical(String location) {
        GetObjectRequest object = object(location);
        return "s3://" + object.bucket() + (object.key().isEmpty() ? "" : "/" + object.key());
    }

    @Override
    public List<Entry> list(String folder, String prefix) {
        GetObjectRequest object = object(folder);
        return client
                .listObjectsV2Paginator(
                        request -> request.bucket(object.bucket()).prefix(object.key() + "/" + prefix))
                .contents()
                .stream()
                .map(each -> new Entry(each.key().substring(object.key().length() + 1), each.eTag(), each.size()))
                .toList();
    }

    @Override
    public byte[] read(String location) {
        return client.getObjectAsBytes(object(location)).asByteArrayUnsafe();
    }

    @Override
    public byte[] readOnce(String location) {
        return copies.inMemory(new Copies.Key(access, location), () -> read(location));
    }

    @Override
    public Path local(String location, Supplier<Path> copy) {
        return copies.onDisk(new Copies.Key(access, location), copy.get(), file -> download(location, file));
    }

    private void download(String location, Path file) {
        client.getObject(object(location), (response, bytes) -> {
            try {
                copies.receive(bytes, Objects.requireNonNullElse(response.contentLength(), 0L), file);
                return file;
            } catch (QueryException noRoom) {
                bytes.abort();
                throw noRoom;
            } catch (IOException broken) {
                throw RetryableException.create("The download of " + location + " broke off", broken);
            }
        });
    }

    @Override
    public void write(String location, byte[] content) {
        client.putObject(put(location).build(), RequestBody.fromBytes(content));
    }

    @Override
    public void upload(Path file, String location) {
        client.putObject(put(location).build(), file);
    }

    /** The SDK repeats a request whose answer was lost, and is then refused because of its own success. So a refusal is checked. */
    @Override
    public boolean create(String location, byte[] content) {
        try {
            putIfAbsent(location, content);
            return true;
        } catch (SdkException failure) {
            try {
                return Arrays.equals(read(location), content);
            } catch (SdkException another) {
                if (failure instanceof S3Exception refusal
                        && refusal.statusCode() / 100 == 4
                        && refusal.statusCode() != 412
                        && refusal.statusCode() != CONFLICT
                        && Objects.requireNonNullElse(refusal.numAttempts(), 1) == 1) {
                    throw failure;
                }
                throw new CommitStateUnknownException(failure);
            }
        }
    }

    private void putIfAbsent(String location, byte[] content) {
        for (int conflicts = 0; ; conflicts++) {
            try {
                client.putObject(put(location).ifNoneMatch("*").build(), RequestBody.fromBytes(content));
                return;
            } catch (S3Exception refusal) {
                if (refusal.statusCode() != CONFLICT || conflicts == MAX_CONFLICTS) {
                    throw refusal;
                }
                LockSupport.parkNanos(FIRST_PAUSE.toNanos() << conflicts);
            }
        }
    }

    @Override
    public void delete(String location) {
        GetObjectRequest object = object(location);
        client.deleteObject(request -> request.bucket(object.bucket()).key(object.key()));
    }

    void close() {
        client.close();
    }
}
