-- Only a host that follows two slashes loses its www, and a user's name never does.
SELECT url, cutWWW(url) FROM (SELECT arrayJoin(['https://www.shop.test/a', '//www.shop.test', 'www.shop.test/a', 'https://www.', 'https://ann@www.shop.test', 'https://www.ann@shop.test', 'h_p://www.shop.test']) AS url) ORDER BY url;
-- An empty needle is found in every string but the empty one.
SELECT s, multiSearchAny(s, ['']), multiSearchAnyCaseInsensitive(s, ['', 'b']) FROM (SELECT arrayJoin(['', 'a']) AS s) ORDER BY s;
