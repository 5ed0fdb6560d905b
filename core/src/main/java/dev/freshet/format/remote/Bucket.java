package dev.freshet.format.remote;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.S3_ERROR;

import dev.freshet.analyze.data.DataRequest;
import dev.freshet.error.QueryException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/** Sends signed requests to the bucket that a URL names. It uses the statement's own key or none, and never the machine's. */
final class Bucket {
    private static final Pattern FORM = Pattern.compile("(?is)(s3|https?)://([^/@]+)/(.+)");
    private static final Pattern BUCKET_IN_HOST = Pattern.compile("(.+)\\.(?:s3|cos|obs|oss)[.-].+");
    private static final Pattern AMAZON =
            Pattern.compile("(.+\\.)?s3(?:\\.dualstack)?(?:[.-]([a-z0-9-]+))?\\.amazonaws\\.com");
    private static final Pattern ERROR_CODE = Pattern.compile("<Code>(\\w+)</Code>");

    private final WebClient client;
    private final DataRequest.Bucket call;
    private final String bucket;
    private final String pattern;

    /** The bucket's own address, which ends in a slash. */
    private WebAddress root;

    private String region;

    Bucket(WebClient client, DataRequest.Bucket call) {
        this.client = client;
        this.call = call;
        Matcher url = FORM.matcher(call.pattern());
        if (!url.matches()) {
            throw malformed();
        }
        root = WebAddress.parse(
                url.group(1).equalsIgnoreCase("s3")
                        ? "https://" + url.group(2) + ".s3.amazonaws.com"
                        : url.group(1) + "://" + url.group(2));
        Matcher inHost = BUCKET_IN_HOST.matcher(root.host());
        String[] path = inHost.matches()
                ? new String[] {inHost.group(1), url.group(3)}
                : url.group(3).split("/", 2);
        if (path.length < 2 || !path[0].matches("[\\w.-]+") || path[1].isEmpty()) {
            throw malformed();
        }
        bucket = path[0];
        pattern = WebAddress.decoded(path[1]);
        root = inHost.matches() ? root : root.at("/" + bucket + "/");
        Matcher amazon = AMAZON.matcher(root.host());
        region = amazon.matches() && amazon.group(2) != null ? amazon.group(2) : "us-east-1";
    }

    private static QueryException malformed() {
        return new QueryException(BAD_ARGUMENTS, "A URL in S3 has the form s3://bucket/key or https://host/bucket/key");
    }

    String name() {
        return bucket;
    }

    /** What the URL says after the bucket. */
    String path() {
        return pattern;
    }

    String address(String key) {
        return "s3://" + bucket + "/" + key;
    }

    WebClient.Response get(String target, String action) {
        WebClient.Response response = send(SdkHttpMethod.GET, target, Map.of(), null);
        // A signature holds for one address only, so a redirect is followed without it.
        return requireSuccess(client.follow(response.address(), response, call.headers()), action);
    }

    /** The target follows the bucket's address, and is percent-encoded. */
    WebClient.Response send(SdkHttpMethod method, String target, Map<String, String> headers, byte @Nullable [] body) {
        Map<String, String> all = new LinkedHashMap<>(call.headers());
        all.putAll(headers);
        WebClient.Response response = signed(method, target, all, body);
        String actual = response.headers().getOrDefault("x-amz-bucket-region", region);
        if (!response.isSuccess() && !actual.equals(region) && actual.matches("[a-z0-9-]+")) {
            moveTo(actual);
            response = signed(method, target, all, body);
        }
        return response;
    }

    static WebClient.Response requireSuccess(WebClient.Response response, String action) {
        if (!response.isSuccess()) {
            // The rest of the answer may quote the credentials.
            Matcher code = ERROR_CODE.matcher(response.excerpt());
            throw new QueryException(
                    S3_ERROR,
                    "Cannot %s: status %d%s"
                            .formatted(action, response.status(), code.find() ? ", " + code.group(1) : ""));
        }
        return response;
    }

    private void moveTo(String other) {
        region = other;
        Matcher amazon = AMAZON.matcher(root.host());
        if (amazon.matches()) {
            String host = Objects.requireNonNullElse(amazon.group(1), "") + "s3." + other + ".amazonaws.com";
            root = new WebAddress(root.scheme(), "", host, root.port(), root.target());
        }
    }

    private WebClient.Response signed(
            SdkHttpMethod method, String target, Map<String, String> given, byte @Nullable [] body) {
        WebAddress address = root.at(root.target() + target);
        if (call.key().isEmpty()) {
            return client.send(method.name(), address, given, body);
        }
        String[] parts = address.target().split("\\?", 2);
        SdkHttpRequest.Builder request = SdkHttpRequest.builder()
                .method(method)
                .protocol(address.scheme())
                .host(address.host())
                .port(address.port())
                .encodedPath(parts[0])
                .rawQueryParameters(parts.length == 1 ? Map.of() : SdkHttpUtils.uriParams(address.uri()));
        given.forEach(request::putHeader);
        AwsCredentialsIdentity identity = call.token().isEmpty()
                ? AwsCredentialsIdentity.create(call.key(), call.secret())
                : AwsSessionCredentialsIdentity.create(call.key(), call.secret(), call.token());
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        AwsV4HttpSigner.create()
                .sign(signing -> signing.identity(identity)
                        .request(request.build())
                        .payload(body == null ? null : ContentStreamProvider.fromByteArrayUnsafe(body))
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region)
                        .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                        .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false))
                .request()
                .forEachHeader((name, values) -> headers.put(name, values.get(0)));
        headers.remove("Host");
        return client.send(method.name(), address, headers, body);
    }
}
