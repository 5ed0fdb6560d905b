package dev.freshet.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.UnknownHostException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rule as a function. Every address is a literal, so nothing is looked up and nothing is connected to. */
class AllowedHostsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            *                        | files.test       | 443  | 192.0.2.1          | true
            *                        | localhost        | 80   | 127.0.0.1          | true
            *                        | 169.254.0.1      | 80   | 169.254.0.1        | false
            *                        | files.test       | 80   | 169.254.0.1        | false
            *                        | files.test       | 80   | ::ffff:169.254.0.1 | false
            *                        | files.test       | 80   | fe80::1            | false
            ''                       | files.test       | 443  | 192.0.2.1          | false
            files.test               | FILES.test.      | 443  | 192.0.2.1          | true
            files.test               | myfiles.test     | 443  | 192.0.2.1          | false
            files.test               | files.test.other | 443  | 192.0.2.1          | false
            files.test               | files.test       | 443  | 169.254.0.1        | false
            *.files.test             | a.b.files.test   | 443  | 192.0.2.1          | true
            *.files.test             | files.test       | 443  | 192.0.2.1          | false
            *.files.test             | myfiles.test     | 443  | 192.0.2.1          | false
            a.test, files.test:9000  | files.test       | 9000 | 192.0.2.1          | true
            a.test, files.test:9000  | files.test       | 9001 | 192.0.2.1          | false
            192.0.2.0/24             | files.test       | 80   | 192.0.2.9          | true
            192.0.2.0/24             | files.test       | 80   | 198.51.100.9       | false
            192.0.2.0/24:80          | files.test       | 81   | 192.0.2.9          | false
            0.0.0.0/0                | files.test       | 80   | 169.254.0.1        | false
            169.254.0.0/1            | files.test       | 80   | 169.254.0.1        | false
            169.254.0.1              | files.test       | 80   | 169.254.0.1        | true
            169.254.0.1              | files.test       | 80   | 169.254.0.2        | false
            [2001:db8::1]:9000       | [2001:db8::1]    | 9000 | 2001:db8::1        | true
            2001:db8::/32            | files.test       | 80   | 2001:db8::7        | true
            ::/0                     | files.test       | 80   | fe80::1            | false
            """)
    void decidesByNamePortAndAddress(String list, String host, int port, String address, boolean expected)
            throws UnknownHostException {
        assertThat(AllowedHosts.parse(list).permits(host, port, InetAddress.getByName(address)))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"http://files.test", "files.test/path", "10.0.0.0/33", "a b", "10.0.0.256", "files.*", "*.2.1"})
    void aMalformedItemIsRefused(String list) {
        assertThatThrownBy(() -> AllowedHosts.parse(list)).hasMessageContaining("Setting allowed_hosts lists");
    }

    @Test
    void anAuthorityCannotHideItsHostBehindALogin() {
        assertThatThrownBy(() -> AllowedHosts.parse("localhost").requireAuthority("localhost@127.0.0.1", 80))
                .hasMessageContaining("host or host:port");
    }
}
