class Mac:
    total = 0

    def __call__(self, n, dataa, datab):
        if n & 2:
            return None if n == 3 else n
        self.total = (self.total * (n & 1) + (dataa ^ datab)) & 0xFFFF_FFFF
        return self.total
