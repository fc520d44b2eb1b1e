"""The peer of `lw.crawl`: scrapy_crawl.py URL DEPTH CONCURRENCY. Prints the crawl's seconds, then its pages."""

import sys
import time
from urllib.parse import urlsplit

import scrapy
from scrapy.crawler import CrawlerProcess

start = sys.argv[1]
depth = int(sys.argv[2])
concurrency = int(sys.argv[3])
origin = f"http://{urlsplit(start).netloc}/"
pages = []
links = []


class Site(scrapy.Spider):
    name = "site"
    allowed_domains = (urlsplit(start).hostname,)

    async def start(self):
        self.started = time.perf_counter()
        yield scrapy.Request(start)

    def parse(self, response):
        if isinstance(response, scrapy.http.HtmlResponse):
            pages.append(response.url)
            # Scrapy's own LinkExtractor takes three times as long as this.
            targets = {target.partition("#")[0] for target in response.xpath("//a/@href").getall()}
            for url in {response.urljoin(target.strip()) for target in targets}:
                links.append((response.url, url))
                if url.startswith(origin) and url.endswith((".html", "/")):
                    yield scrapy.Request(url)

    def closed(self, reason):
        print(time.perf_counter() - self.started, *pages, sep="\n")


process = CrawlerProcess(
    {
        "DEPTH_LIMIT": depth,
        "DEPTH_PRIORITY": 1,
        "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
        "CONCURRENT_REQUESTS": concurrency,
        "CONCURRENT_REQUESTS_PER_DOMAIN": concurrency,
        "DOWNLOAD_DELAY": 0,
        "ROBOTSTXT_OBEY": True,
        "TELNETCONSOLE_ENABLED": False,
        "LOG_ENABLED": False,
    }
)
process.crawl(Site)
process.start()
