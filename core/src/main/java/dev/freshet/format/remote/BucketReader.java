package dev.freshet.format.remote;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.FILE_DOESNT_EXIST;
import static dev.freshet.error.ErrorCode.S3_ERROR;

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
import java.util.Set;
import java.util.TreeSet;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/** Lists and fetches the objects that one call of s3() names. */
final class BucketReader {
    private static final int MAX_OBJECTS = 100_000;

    /** S3 allows 1024 bytes in a key, and lists 1000 keys on a page. */
    private static final int MAX_KEY_LENGTH = 1024;

    private static final long MAX_PAGE_BYTES = 16 << 20;
    private final Bucket bucket;
    private final Cancellation cancellation;

    BucketReader(Bucket bucket, Cancellation cancellation) {
        this.bucket = bucket;
        this.cancellation = cancellation;
    }

    List<Source> fetch(Settings settings) {
        Set<String> keys = new TreeSet<>();
        for (String alternative : Globs.alternatives(bucket.path())) {
            if (alternative.contains("*") || alternative.contains("?")) {
                list(alternative, keys);
            } else {
                keys.add(alternative);
            }
        }
        if (keys.isEmpty() && settings.get(FormatSettings.S3_NEEDS_MATCH)) {
            throw new QueryException(FILE_DOESNT_EXIST, "No object in the bucket " + bucket.name() + " matches");
        }
        return keys.stream()
                .map(key -> bucket.get(SdkHttpUtils.urlEncodeIgnoreSlashes(key), "read " + bucket.address(key))
                        .source(bucket.address(key)))
                .toList();
    }

    private void list(String glob, Set<String> keys) {
        String prefix = glob.split("[*?]", 2)[0];
        String query = "?list-type=2&prefix=" + SdkHttpUtils.urlEncode(prefix);
        String token = "";
        do {
            Path page = bucket.get(
                            query + (token.isEmpty() ? "" : "&continuation-token=" + SdkHttpUtils.urlEncode(token)),
                            "list " + bucket.address(prefix))
                    .file();
            try (InputStream in = Files.newInputStream(page)) {
                if (Files.size(page) > MAX_PAGE_BYTES) {
                    throw new IOException("The page is too large");
                }
                token = readPage(in, glob, keys);
                Files.delete(page);
            } catch (IOException | XMLStreamException | NumberFormatException failure) {
                throw new QueryException(
                        S3_ERROR, "The answer to a listing of " + bucket.address(prefix) + " is not a list of objects");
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
}
