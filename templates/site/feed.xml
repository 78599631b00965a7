<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>{{ name }}</title>
<id>{{ identity("") }}</id>
<updated>{{ updated }}T00:00:00Z</updated>
<author><name>{{ name }}</name></author>
<link href="{{ base }}{{ url('') }}"/>
<link rel="self" href="{{ base }}{{ file_url('feed.xml') }}"/>
{% for key, row in newest %}
<entry>
<title>{{ row.title }}{% for mark in row.marks if mark != "overdue" %} ({{ t[mark] }}){% endfor %}</title>
<id>{{ identity(key) }}</id>
<link href="{{ base }}{{ row.url }}"/>
<updated>{{ row.updated }}T00:00:00Z</updated>
<summary>{{ row.summary }}</summary>
{% for term in (row.layer,) + row.tags %}
<category term="{{ term }}"/>
{% endfor %}
</entry>
{% endfor %}
</feed>
