package dev.freshet.format.remote;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.FILE_DOESNT_EXIST;
import static dev.freshet.error.ErrorCode.S3_ERROR;

import dev.freshet.analyze.data.DataRequest;
import dev.freshet.context.Cancellation;
import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.file.Globs;
import dev.freshet.format.file.Source;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/** Lists and fetches the objects that one call of s3() names. It uses the call's own key or none, and never the machine's. */
final class BucketReader {
    private static final int MAX_OBJECTS = 100_000;

    /** S3 allows 1024 bytes in a key, and lists 1000 keys on a page. */
    private static final int MAX_KEY_LENGTH = 1024;

    private static final long MAX_PAGE_BYTES = 16 << 20;
    private static final Pattern FORM = Pattern.compile("(?is)(s3|https?)://([^/@]+)/(.+)");
    private static final Pattern BUCKET_IN_HOST = Pattern.compile("(.+)\\.(?:s3|cos|obs|oss)[.-].+");
    private static final Pattern AMAZON =
            Pattern.compile("(.+\\.)?s3(?:\\.dualstack)?(?:[.-]([a-z0-9-]+))?\\.amazonaws\\.com");
    private static final Pattern ERROR_CODE = Pattern.compile("<Code>(\\w+)</Code>");

    private final WebClient client;
    private final DataRequest.Bucket call;
    private final Cancellation cancellation;
    private final String bucket;
    private final String pattern;

    /** The bucket's own address, which ends in a slash. */
    private WebAddress root;

    private String region;

    BucketReader(WebClient client, DataRequest.Bucket call, Cancellation cancellation) {
        this.client = client;
        this.call = call;
        this.cancellation = cancellation;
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
        return new QueryException(
                BAD_ARGUMENTS, "The URL of s3() has the form s3://bucket/key or https://host/bucket/key");
    }

    List<Source> fetch(Settings settings) {
        Set<String> keys = new TreeSet<>();
        for (String alternative : Globs.alternatives(pattern)) {
            if (alternative.contains("*") || alternative.contains("?")) {
                list(alternative, keys);
            } else {
                keys.add(alternative);
            }
        }
        if (keys.isEmpty() && settings.get(FormatSettings.S3_NEEDS_MATCH)) {
            throw new QueryException(FILE_DOESNT_EXIST, "No object in the bucket " + bucket + " matches");
        }
        return keys.stream()
                .map(key -> get(SdkHttpUtils.urlEncodeIgnoreSlashes(key), "read " + name(key))
                        .source(name(key)))
                .toList();
    }

    private String name(String key) {
        return "s3://" + bucket + "/" + key;
    }

    private void list(String glob, Set<String> keys) {
        String prefix = glob.split("[*?]", 2)[0];
        String query = "?list-type=2&prefix=" + SdkHttpUtils.urlEncode(prefix);
        String token = "";
        do {
            Path page = get(
                            query + (token.isEmpty() ? "" : "&continuation-token=" + SdkHttpUtils.urlEncode(token)),
                            "list " + name(prefix))
                    .file();
            try (InputStream in = Files.newInputStream(page)) {
                if (Files.size(page) > MAX_PAGE_BYTES) {
                    throw new IOException("The page is too large");
                }
                token = readPage(in, glob, keys);
                Files.delete(page);
            } catch (IOException | XMLStreamException | NumberFormatException failure) {
                throw new QueryException(
                        S3_ERROR, "The answer to a listing of " + name(prefix) + " is not a list of objects");
            }
        } while (!token.isEmpty());
    }

    /** Adds the matching keys of objects that are not empty. Returns the token of the next page, or nothing after the last. */
    private String readPage(InputStream in, String glob, Set<String> keys) throws XMLStreamException {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        XMLStreamReader xml = factory.createXMLStreamReader(in);
        xml.nextTag();
        xml.require(XMLStreamReader.START_ELEMENT, null, "ListBucketResult");
        Map<String, String> fields = new HashMap<>();
        while (xml.hasNext()) {
            cancellation.check();
            if (xml.next() == XMLStreamReader.START_ELEMENT
                    && Set.of("Key", "Size", "IsTruncated", "NextContinuationToken")
                            .contains(xml.getLocalName())) {
                fields.put(xml.getLocalName(), xml.getElementText());
            } else if (xml.isEndElement() && xml.getLocalName().equals("Contents")) {
                String key = fields.getOrDefault("Key", "");
                if (key.length() > MAX_KEY_LENGTH) {
                    throw new XMLStreamException("A key is too long");
                }
                if (Long.parseLong(fields.getOrDefault("Size", "")) > 0
                        && Globs.matchesPath(glob, key)
                        && keys.add(key)
                        && keys.size() > MAX_OBJECTS) {
                    throw new QueryException(BAD_ARGUMENTS, "A pattern may match at most " + MAX_OBJECTS + " objects");
                }
            }
        }
        String token = fields.getOrDefault("NextContinuationToken", "");
        boolean hasMore = "true".equals(fields.get("IsTruncated"));
        if (hasMore && token.isEmpty()) {
            throw new XMLStreamException("The list is cut short");
        }
        return hasMore ? token : "";
    }

    private WebClient.Response get(String target, String action) {
        WebClient.Response response = signed(target);
        String actual = response.headers().getOrDefault("x-amz-bucket-region", region);
        if (!response.isSuccess() && !actual.equals(region) && actual.matches("[a-z0-9-]+")) {
            moveTo(actual);
            response = signed(target);
        }
        // A signature holds for one address only, so a redirect is followed without it.
        response = client.follow(response.address(), response, call.headers());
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

    private WebClient.Response signed(String target) {
        WebAddress address = root.at(root.target() + target);
        if (call.key().isEmpty()) {
            return client.get(address, call.headers());
        }
        String[] parts = address.target().split("\\?", 2);
        SdkHttpRequest.Builder request = SdkHttpRequest.builder()
                .method(SdkHttpMethod.GET)
                .protocol(address.scheme())
                .host(address.host())
                .port(address.port())
                .encodedPath(parts[0])
                .rawQueryParameters(parts.length == 1 ? Map.of() : SdkHttpUtils.uriParams(address.uri()));
        call.headers().forEach(request::putHeader);
        AwsCredentialsIdentity identity = call.token().isEmpty()
                ? AwsCredentialsIdentity.create(call.key(), call.secret())
                : AwsSessionCredentialsIdentity.create(call.key(), call.secret(), call.token());
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        AwsV4HttpSigner.create()
                .sign(signing -> signing.identity(identity)
                        .request(request.build())
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region)
                        .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                        .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false))
                .request()
                .forEachHeader((name, values) -> headers.put(name, values.get(0)));
        headers.remove("Host");
        return client.get(address, headers);
    }
}
