<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>{{ name }}</title>
<id>{{ identity("") }}</id>
<updated>{{ updated }}T00:00:00Z</updated>
<author><name>{{ name }}</name></author>
<link href="{{ base }}{{ url('') }}"/>
<link rel="self" href="{{ base }}{{ file_url('feed.xml') }}"/>
{% for key, entry in newest %}
<entry>
<title>{{ entry.title }}{% for mark in entry.marks if mark != "overdue" %} ({{ t[mark] }}){% endfor %}</title>
<id>{{ identity(key) }}</id>
<link href="{{ base }}{{ entry.url }}"/>
<updated>{{ entry.updated }}T00:00:00Z</updated>
<summary>{{ entry.summary }}</summary>
{% for term in (entry.layer,) + entry.tags %}
<category term="{{ term }}"/>
{% endfor %}
</entry>
{% endfor %}
</feed>
