package dev.freshet.format.remote;

import dev.freshet.access.AllowedHosts;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import org.apache.hc.client5.http.DnsResolver;

/**
 * Gives an HTTP client only addresses that allowed_hosts has just passed. The client asks before each connection, so neither
 * a redirect nor a name that changes its address gets around the rule.
 */
public record CheckedResolver(AllowedHosts hosts) implements DnsResolver {
    @Override
    public List<InetSocketAddress> resolve(String host, int port) throws UnknownHostException {
        return hosts.resolve(host, port).stream()
                .map(address -> new InetSocketAddress(address, port))
                .toList();
    }

    @Override
    public InetAddress[] resolve(String host) throws UnknownHostException {
        throw new UnknownHostException("A host cannot be checked without its port");
    }

    @Override
    public String resolveCanonicalHostname(String host) {
        return host;
    }
}
